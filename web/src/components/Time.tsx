const pad = (value: number) => String(value).padStart(2, "0");

/** In the reader's time zone. */
export function Time({ at }: { at: string }) {
  const date = new Date(at);
  const day = `${date.getFullYear()}-${pad(date.getMonth() + 1)}-${pad(date.getDate())}`;
  return (
    <time dateTime={at} title={at}>
      {day} {pad(date.getHours())}:{pad(date.getMinutes())}
    </time>
  );
}
