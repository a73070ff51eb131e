const BADGES = {
  introduced: ["bad", "✕", "Introduced"],
  unknown: ["warn", "?", "Unknown"],
  broken_on_base: ["base", "↓", "Broken on base"],
  flaky: ["flaky", "~", "Flaky"],
  infrastructure: ["quiet", "!", "Infrastructure"],
  wrong: ["bad", "≠", "Wrongly judged"],
  blocks: ["bad", "✕", "Blocked"],
  clear: ["good", "✓", "Not blocked"],
} as const;

export type BadgeName = keyof typeof BADGES;

export const toneOf = (name: BadgeName) => BADGES[name][0];

export function Badge({ name }: { name: BadgeName }) {
  const [tone, symbol, label] = BADGES[name];
  return (
    <span className={`badge ${tone}`}>
      <span aria-hidden>{symbol}</span> {label}
    </span>
  );
}
