import { createRoot } from "react-dom/client";
import { App } from "./App";
import { PullReport } from "./components/PullReport";
import { takeTokenFromAddress } from "./token";
import "./styles/base.css";
import "./styles/components.css";
import "./styles/log.css";

function start() {
  const root = createRoot(document.getElementById("root") as HTMLElement);
  const embedded = document.getElementById("wick-pull")?.textContent;
  if (embedded) {
    root.render(
      <main>
        <PullReport view={JSON.parse(embedded)} />
      </main>,
    );
  } else {
    takeTokenFromAddress();
    addEventListener("hashchange", takeTokenFromAddress);
    root.render(<App />);
  }
}

if (document.readyState === "loading") addEventListener("DOMContentLoaded", start);
else start();
