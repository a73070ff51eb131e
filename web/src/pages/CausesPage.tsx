import { useApi } from "../api";
import { DaysChoice, Pager, useChoices } from "../components/Controls";
import { Link } from "../components/Link";
import { Page } from "../components/Page";
import { Loaded } from "../components/States";
import { Table } from "../components/Table";
import { Time } from "../components/Time";
import { number } from "../format";
import type { Paged } from "../types";

interface CauseRow {
  signature: string;
  kind: string;
  text: string;
  test?: string;
  failures: number;
  pulls: number;
  first_seen: string;
  last_seen: string;
}

export function CausesPage() {
  const { repo, days, offset } = useChoices();
  const query = useApi<Paged & { causes: CauseRow[] }>("causes", { repo, days, offset });
  return (
    <Page title="Causes" about="What has failed, most recent first." tools={<DaysChoice />}>
      <Loaded query={query}>
        {(page) => (
          <>
            <Table
              rows={page.causes}
              empty="Nothing failed in this period. Choose more days to look further back."
              columns={[
                {
                  title: "Cause",
                  kind: "main",
                  cell: ({ signature, test, text }) => (
                    <Link to={`causes/${signature}`} params={{ days }}>
                      <code>{test ? `${test}: ${text}` : text}</code>
                    </Link>
                  ),
                },
                { title: "Kind", cell: (c) => c.kind },
                { title: "Failures", kind: "number", cell: (c) => number(c.failures) },
                { title: "Pull requests", kind: "number", cell: (c) => number(c.pulls) },
                { title: "First seen", cell: (c) => <Time at={c.first_seen} /> },
                { title: "Last seen", cell: (c) => <Time at={c.last_seen} /> },
              ]}
            />
            <Pager page={page} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
