const LONGEST = 140;
const SHOWN = 70;

/** Text that is cut short until opened, so that a long expression does not bury its neighbours. */
export function Folded({ text }: { text: string }) {
  if (text.length <= LONGEST) return text;
  return (
    <details className="folded">
      <summary>{text.slice(0, SHOWN)}</summary>
      {text.slice(SHOWN)}
    </details>
  );
}
