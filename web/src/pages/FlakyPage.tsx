import { useApi } from "../api";
import { DaysChoice, Pager, useChoices } from "../components/Controls";
import { Link } from "../components/Link";
import { Page } from "../components/Page";
import { Loaded } from "../components/States";
import { Table } from "../components/Table";
import { Time } from "../components/Time";
import { duration, number } from "../format";
import type { Paged } from "../types";

interface FlakyTest {
  test: string;
  message: string;
  signature: string;
  jobs: string[];
  failures: number;
  tries: number;
  rate: number;
  last_seen: string;
  seconds?: number;
  daily: number[];
}

function Trend({ daily }: { daily: number[] }) {
  const most = Math.max(1, ...daily);
  const label = `Failures a day, oldest first: ${daily.join(", ")}`;
  return (
    <span className="trend" role="img" aria-label={label} title={label}>
      {daily.map((count, i) => (
        <span key={i} style={{ height: `${(100 * count) / most}%` }} />
      ))}
    </span>
  );
}

export function FlakyPage() {
  const { repo, days, offset } = useChoices();
  const query = useApi<Paged & { tests: FlakyTest[] }>("flaky", { repo, days, offset });
  return (
    <Page
      title="Flaky tests"
      about="Costliest first. CI time is the length of the attempts that each test failed."
      tools={<DaysChoice />}
    >
      <Loaded query={query}>
        {(page) => (
          <>
            <Table
              rows={page.tests}
              empty="No test flaked in this period. Choose more days to look further back."
              columns={[
                {
                  title: "Test",
                  kind: "main",
                  cell: (t) => (
                    <>
                      <Link to={`causes/${t.signature}`} params={{ days }}>
                        {t.test}
                      </Link>
                      <span className="muted"> in {t.jobs.join(" · ")}</span>
                      <code className="detail">{t.message}</code>
                    </>
                  ),
                },
                {
                  title: "CI time",
                  kind: "number",
                  cell: (t) => (t.seconds ? duration(t.seconds) : "–"),
                },
                { title: "Rate", kind: "number", cell: (t) => `${(100 * t.rate).toFixed(1)}%` },
                {
                  title: "Failed",
                  kind: "number",
                  cell: (t) => `${number(t.failures)} of ${number(t.tries)}`,
                },
                { title: "Failures a day", cell: (t) => <Trend daily={t.daily} /> },
                { title: "Last seen", cell: (t) => <Time at={t.last_seen} /> },
              ]}
            />
            <Pager page={page} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
