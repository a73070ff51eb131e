import type { ReactNode } from "react";
import type { Query } from "../api";

export const Empty = ({ children }: { children: ReactNode }) => <p className="empty">{children}</p>;

export function Problem({ error, retry }: { error?: string; retry?: () => void }) {
  if (!error) return null;
  return (
    <div className="problem" role="alert">
      <span>{error}</span>
      {retry && <button onClick={retry}>Try again</button>}
    </div>
  );
}

export function Loaded<T>(props: { query: Query<T>; children: (data: T) => ReactNode }) {
  const { data, error, reload } = props.query;
  if (error) return <Problem error={error} retry={reload} />;
  if (data) return props.children(data);
  return (
    <p className="loading" role="status">
      Loading…
    </p>
  );
}
