import { useState } from "react";
import { useWrite } from "../api";
import { useRepo } from "../repo";
import { Dialog } from "./Dialog";
import { Form } from "./Form";
import { Problem } from "./States";

const NAME_KEY = "wick-name";

export function MarkButton(props: { signature: string; text: string; onMarked: () => void }) {
  const repo = useRepo().name;
  const [open, setOpen] = useState(false);
  const { write, busy, error } = useWrite(() => {
    setOpen(false);
    props.onMarked();
  });
  function save(values: Record<string, string>) {
    sessionStorage.setItem(NAME_KEY, values.by ?? "");
    write("marks", { method: "POST", body: { repo, signature: props.signature, ...values } });
  }
  return (
    <>
      <button onClick={() => setOpen(true)}>Mark…</button>
      {open && (
        <Dialog title="Mark this failure" onClose={() => setOpen(false)}>
          <Form className="stack" onValues={save}>
            <code>{props.text}</code>
            <label className="field">
              Mark as
              <select name="verdict">
                <option value="flaky">Flaky</option>
                <option value="broken_on_base">Broken on base</option>
                <option value="wrong">Wrongly judged</option>
              </select>
            </label>
            <label className="field">
              Reason
              <input name="reason" placeholder="Later verdicts will cite this" required />
            </label>
            <label className="field">
              Your name
              <input name="by" defaultValue={sessionStorage.getItem(NAME_KEY) ?? ""} required />
            </label>
            <Problem error={error} />
            <div className="row">
              <button className="primary" aria-busy={busy}>
                Save mark
              </button>
              <button type="button" onClick={() => setOpen(false)}>
                Cancel
              </button>
            </div>
          </Form>
        </Dialog>
      )}
    </>
  );
}
