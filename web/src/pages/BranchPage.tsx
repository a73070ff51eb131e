import { useState } from "react";
import { useApi } from "../api";
import { BranchChoice, Filter, Pager, useChoices } from "../components/Controls";
import { JobGrid } from "../components/JobGrid";
import { Page } from "../components/Page";
import { Empty, Loaded } from "../components/States";
import { plural, short } from "../format";
import type { Cell, Commit, Paged } from "../types";

const COMMITS = 30;

interface Health extends Paged {
  commits: Commit[];
  rows: { job: string; cells: (Cell | null)[] }[];
}

const NoRuns = () => (
  <Empty>
    No runs of this branch are recorded. Add them with <code>wick record</code> or{" "}
    <code>wick sync</code>.
  </Empty>
);

function Grid({ health, filter }: { health: Health; filter: string }) {
  const newest = health.commits[0];
  if (!newest) return <NoRuns />;
  const statuses = health.rows.flatMap(({ cells }) => cells[0]?.status ?? []);
  const failed = statuses.filter((status) => status === "failed" || status === "timed_out").length;
  const passed = statuses.filter((status) => status === "passed").length;
  const others = statuses.length - failed - passed;
  const rows = health.rows.filter(({ job }) => job.toLowerCase().includes(filter));
  return (
    <>
      <div className={`answer ${failed ? "bad" : others ? "quiet" : "good"}`}>
        <p className="summary">
          At {short(newest.commit)}, {plural(failed, "job")} failed and {passed} passed.
          {others > 0 && ` ${plural(others, "job")} gave no result.`}
        </p>
      </div>
      {rows.length ? (
        <JobGrid
          columns={health.commits.map(({ commit, time }) => ({ label: short(commit), time }))}
          rows={rows}
        />
      ) : (
        <Empty>No job has that in its name. Change the filter.</Empty>
      )}
      <Pager page={health} size={COMMITS} />
    </>
  );
}

export function BranchPage() {
  const { repo, branch, offset } = useChoices();
  const query = useApi<Health>(branch ? "branch" : null, { repo, branch, offset, limit: COMMITS });
  const [filter, setFilter] = useState("");
  return (
    <Page
      title="Branch health"
      about="Newest commit first; jobs with the most failures on top. A failure opens its log."
      tools={
        <>
          <Filter label="Filter jobs" onChange={setFilter} />
          <BranchChoice />
        </>
      }
    >
      {branch ? (
        <Loaded query={query}>{(health) => <Grid health={health} filter={filter} />}</Loaded>
      ) : (
        <NoRuns />
      )}
    </Page>
  );
}
