export interface Look {
  tone: string;
  symbol: string;
  label: string;
}

export function Square({ look, about }: { look: Look; about: string }) {
  const label = `${about}: ${look.label}`;
  return (
    <span className={`square ${look.tone}`} role="img" aria-label={label} title={label}>
      {look.symbol}
    </span>
  );
}

export function Legend({ looks }: { looks: Look[] }) {
  return (
    <p className="legend" aria-hidden>
      {[...new Set(looks)].map(({ tone, symbol, label }) => (
        <span key={label}>
          <span className={`square ${tone}`}>{symbol}</span> {label}
        </span>
      ))}
    </p>
  );
}
