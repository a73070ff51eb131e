import { useApi } from "../api";
import { BranchChoice, DaysChoice, useChoices } from "../components/Controls";
import { Link, LogLink } from "../components/Link";
import { MarkButton } from "../components/MarkButton";
import { MarkTable } from "../components/MarkTable";
import { Page } from "../components/Page";
import { Legend, Square } from "../components/Square";
import { Loaded } from "../components/States";
import { Table } from "../components/Table";
import { Time } from "../components/Time";
import { number, plural, short } from "../format";
import type { Commit, Mark } from "../types";

const LOOKS = {
  failing: { tone: "bad solid", symbol: "✕", label: "failing" },
  flaked: { tone: "flaky", symbol: "~", label: "flaked" },
  clear: { tone: "good", symbol: "✓", label: "clear" },
  none: { tone: "blank", symbol: "·", label: "no result" },
};

interface History {
  kind: string;
  text: string;
  test?: string;
  pattern: string | null;
  log: string;
  line: number;
  branch: string;
  commits: (Commit & { state: keyof typeof LOOKS })[];
  stretches: { began: Commit; ended: Commit | null; commits: number }[];
  pulls: {
    number: number;
    author: string;
    time: string;
    jobs: string[];
    log: string;
    line: number;
  }[];
  marks: Mark[];
}

function answer({ branch, commits, stretches }: History) {
  if (!commits.length) return ["quiet", "No runs of the branch are recorded in this period."];
  const open = stretches.find((stretch) => !stretch.ended);
  if (open) return ["bad", `Failing on ${branch} since ${short(open.began.commit)}.`];
  const flaked = commits.filter((commit) => commit.state === "flaked").length;
  if (flaked)
    return ["flaky", `Flaked at ${flaked} of ${plural(commits.length, "commit")} on ${branch}.`];
  const ended = stretches.at(-1)?.ended;
  if (ended) return ["good", `Fixed on ${branch} at ${short(ended.commit)}.`];
  return ["quiet", `Not seen on ${branch} in this period.`];
}

const At = ({ commit, time }: Commit) => (
  <>
    <code>{short(commit)}</code> · <Time at={time} />
  </>
);

function Timeline({ history: { branch, commits, stretches } }: { history: History }) {
  return (
    <section>
      <h2>On {branch}, oldest commit first</h2>
      <div className="strip">
        {commits.map(({ commit, time, state }, i) => (
          <Square key={i} look={LOOKS[state]} about={`${short(commit)}, ${time}`} />
        ))}
      </div>
      <Legend looks={commits.map(({ state }) => LOOKS[state])} />
      {stretches.length > 0 && (
        <Table
          rows={stretches}
          columns={[
            { title: "Began", cell: ({ began }) => <At {...began} /> },
            { title: "Ended", cell: ({ ended }) => (ended ? <At {...ended} /> : "Still failing") },
            { title: "Commits", kind: "number", cell: (stretch) => number(stretch.commits) },
          ]}
        />
      )}
    </section>
  );
}

function Details({ history }: { history: History }) {
  const [tone, summary] = answer(history);
  return (
    <>
      <div className={`answer ${tone}`}>
        <div className="stack">
          <p className="summary">
            {summary} It hit {plural(history.pulls.length, "pull request")}.
          </p>
          <code>{history.text}</code>
          <p>
            {history.kind} · {history.pattern ? `pattern ${history.pattern}` : "a guess"} ·{" "}
            <LogLink log={history.log} line={history.line}>
              Open a log
            </LogLink>
          </p>
        </div>
      </div>
      {history.commits.length > 0 && <Timeline history={history} />}
      <section>
        <h2>Pull requests that it hit</h2>
        <Table
          rows={history.pulls}
          empty="None in this period."
          columns={[
            { title: "Number", cell: (p) => <Link to={`pulls/${p.number}`}>#{p.number}</Link> },
            { title: "Jobs", kind: "main", cell: (p) => p.jobs.join(" · ") },
            { title: "Author", kind: "wrap", cell: (p) => p.author },
            { title: "Run", cell: (p) => <Time at={p.time} /> },
            {
              title: "Log",
              cell: ({ log, line }) => (
                <LogLink log={log} line={line}>
                  line {number(line)}
                </LogLink>
              ),
            },
          ]}
        />
      </section>
    </>
  );
}

export function CausePage({ signature }: { signature: string }) {
  const { repo, branch, days } = useChoices();
  const query = useApi<History>(`causes/${signature}`, { repo, branch, days });
  return (
    <Page
      title={query.data?.test ?? "Cause"}
      about="This failure over time."
      tools={
        <>
          <BranchChoice />
          <DaysChoice />
          {query.data && (
            <MarkButton signature={signature} text={query.data.text} onMarked={query.reload} />
          )}
        </>
      }
    >
      <Loaded query={query}>
        {(history) => (
          <>
            <Details history={history} />
            <section>
              <h2>Marks</h2>
              <MarkTable
                marks={history.marks}
                empty="None. If you know better than Wick, mark this failure and say why."
                onRemoved={query.reload}
              />
            </section>
          </>
        )}
      </Loaded>
    </Page>
  );
}
