import type { ReactNode } from "react";
import { useRoute } from "../route";
import { DaysChoice } from "./Controls";
import { Link } from "./Link";
import { Page } from "./Page";

const TABS = Object.entries({
  patterns: "In use",
  "patterns/unexplained": "Unexplained failures",
  "patterns/try": "Try a pattern",
});

export function PatternsFrame({ children }: { children: ReactNode }) {
  const { path, params } = useRoute();
  return (
    <Page title="Patterns" about="How Wick finds the failing line." tools={<DaysChoice />}>
      <nav className="tabs" aria-label="Patterns">
        {TABS.map(([to, label]) => (
          <Link
            key={to}
            to={to}
            params={{ days: params.days }}
            aria-current={to === path ? "page" : undefined}
          >
            {label}
          </Link>
        ))}
      </nav>
      {children}
    </Page>
  );
}
