import { effect } from "@preact/signals";
import { render } from "preact";
import { compiled } from "./engine/thread";
import { keepAnalysing } from "./state/analysis";
import { attempt } from "./state/notices";
import { textSize, theme } from "./state/preferences";
import { keepRunInStep } from "./state/run";
import { followLink, start } from "./state/start";
import { isEmbedded } from "./state/view";
import { hasUnsavedWork, project, refresh } from "./state/workspace";
import { App } from "./ui/App";
import { listenForShortcuts } from "./ui/shortcuts";
import "./style/base.css";
import "./style/layout.css";
import "./style/editor.css";
import "./style/result.css";
import "./style/dialogs.css";

async function main(root: HTMLElement): Promise<void> {
  effect(() => {
    document.documentElement.dataset.theme = theme.value;
    document.documentElement.style.fontSize = `${textSize.value}%`;
  });
  effect(() => void (document.title = [project.value.name, "lab86"].filter(Boolean).join(" · ")));
  effect(() => void document.body.classList.toggle("embedded", isEmbedded.value));
  keepRunInStep();
  await start();
  keepAnalysing();
  root.replaceChildren();
  render(<App />, root);
  listenForShortcuts();
  addEventListener("hashchange", () => void attempt(followLink));
  addEventListener("focus", () => void refresh());
  addEventListener("beforeunload", (event) => hasUnsavedWork() && event.preventDefault());
  await attempt(() =>
    compiled.catch(() => {
      throw new Error(
        "this browser cannot run lab86; use a recent Chrome, Edge, Firefox or Safari, with WebAssembly allowed",
      );
    }),
  );
}

void main(document.getElementById("app") ?? document.body);
