import { useApi, usePoll, useWrite } from "../api";
import { Pager, useChoices } from "../components/Controls";
import { Page } from "../components/Page";
import { Loaded, Problem } from "../components/States";
import { Table } from "../components/Table";
import { Time } from "../components/Time";
import { number } from "../format";
import type { Paged } from "../types";

interface Work extends Paged {
  waiting: number;
  running: number;
  failed: number;
  tasks: { id: string; kind: string; tries: number; error: string; time: string }[];
}

export function WorkPage() {
  const query = useApi<Work>("work", { offset: useChoices().offset });
  usePoll(query, 3000);
  const { write, error } = useWrite(query.reload);
  const retry = (id: string) => write("work/retry", { method: "POST", body: { id } });
  return (
    <Page title="Work" about="The server's queue, for all repositories.">
      <Loaded query={query}>
        {(work) => (
          <>
            <div className={`answer ${work.failed ? "bad" : "good"}`}>
              <p className="summary">
                {number(work.waiting)} waiting, {number(work.running)} running,{" "}
                {number(work.failed)} failed.
              </p>
            </div>
            <Problem error={error} />
            <Table
              rows={work.tasks}
              empty="No work has failed. A task that runs out of tries is listed here."
              columns={[
                { title: "Task", cell: (task) => `${task.kind} ${task.id}` },
                { title: "Error", kind: "main", cell: (task) => <code>{task.error}</code> },
                { title: "Tries", kind: "number", cell: (task) => task.tries },
                { title: "When", cell: (task) => <Time at={task.time} /> },
                {
                  title: "Action",
                  cell: ({ id }) => <button onClick={() => retry(id)}>Retry</button>,
                },
              ]}
            />
            <Pager page={work} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
