import { useWrite } from "../api";
import type { Mark } from "../types";
import { Badge } from "./Badge";
import { Link } from "./Link";
import { Problem } from "./States";
import { Table } from "./Table";
import { Time } from "./Time";

export function MarkTable(props: { marks: Mark[]; empty: string; onRemoved: () => void }) {
  const { write, error } = useWrite(props.onRemoved);
  return (
    <>
      <Problem error={error} />
      <Table
        rows={props.marks}
        empty={props.empty}
        columns={[
          {
            title: "Failure and reason",
            kind: "main",
            cell: (mark) => (
              <>
                <Link to={`causes/${mark.signature}`}>
                  <code>{mark.text || mark.signature}</code>
                </Link>
                <p>{mark.reason}</p>
              </>
            ),
          },
          { title: "Marked as", cell: (mark) => <Badge name={mark.verdict} /> },
          { title: "By", kind: "wrap", cell: (mark) => mark.by },
          { title: "When", cell: (mark) => <Time at={mark.time} /> },
          {
            title: "Action",
            cell: ({ id }) => (
              <button onClick={() => write(`marks/${id}`, { method: "DELETE" })}>Remove</button>
            ),
          },
        ]}
      />
    </>
  );
}
