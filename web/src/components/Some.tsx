import { type ReactNode, useState } from "react";

/** The first few items of a list, and a button for the rest. */
export function Some(props: { first: number; className: string; children: ReactNode[] }) {
  const { first, className, children } = props;
  const [all, setAll] = useState(false);
  const rest = children.length - first;
  return (
    <ul className={className}>
      {(all ? children : children.slice(0, first)).map((item, i) => (
        <li key={i}>{item}</li>
      ))}
      {rest > 0 && (
        <li className="more">
          <button className="link" aria-expanded={all} onClick={() => setAll(!all)}>
            {all ? "Show fewer" : `Show ${rest} more`}
          </button>
        </li>
      )}
    </ul>
  );
}
