import type { VNode } from "preact";
import { problems } from "../editor/problems";
import { dialog, half, isEmbedded } from "../state/view";
import { Button } from "./Button";
import { Footer } from "./Footer";
import { Header, StorageWarning } from "./Header";
import { Notices } from "./Notices";
import { Panes } from "./panes/Panes";
import { Registers } from "./Registers";
import { Screen } from "./Screen";
import { Source } from "./Source";
import { Toolbar } from "./Toolbar";

function Halves(): VNode {
  const count = problems.value.length;
  return (
    <nav class="halves choices on-phone" aria-label="Halves of the page">
      <Button
        label={count > 0 ? `Source (${count})` : "Source"}
        isPressed={half.value === "code"}
        run={() => (half.value = "code")}
      />
      <Button label="Result" isPressed={half.value === "result"} run={() => (half.value = "result")} />
    </nav>
  );
}

function Overlay(): VNode {
  return <>{dialog.value ?? <Notices />}</>;
}

export function App(): VNode {
  return (
    <>
      {!isEmbedded.value && <Header />}
      <main data-half={half}>
        <Toolbar />
        <StorageWarning />
        <div class="columns">
          <Source />
          <section class="result" aria-label="Result">
            <Screen />
            <Registers />
            <Panes />
          </section>
        </div>
      </main>
      <Footer />
      <Halves />
      <Overlay />
    </>
  );
}
