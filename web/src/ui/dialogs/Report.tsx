import { Camera, Copy, Printer } from "lucide-preact";
import type { VNode } from "preact";
import { inspection, isStale, withRunner } from "../../state/run";
import { saveScreenshot } from "../../state/transfer";
import { project } from "../../state/workspace";
import { Button } from "../Button";
import { useAnswer } from "../hooks";
import { Dialog } from "./Dialog";
import { copy } from "./Share";

export function Report(): VNode {
  const standing = inspection.value?.standing;
  const report = useAnswer(async () => standing && withRunner((runner) => runner.report()), [standing]);
  return (
    <Dialog title="Lab report" class="wide report">
      {report ? (
        <>
          <div class="actions">
            <Button
              class="primary"
              label="Copy"
              icon={Copy}
              hint="With its tables, for a word processor"
              run={() => copy({ "text/html": report.html, "text/plain": report.text })}
            />
            <Button label="Print" icon={Printer} run={() => print()} />
            <Button label="Save a screenshot" icon={Camera} run={saveScreenshot} />
          </div>
          {isStale.value && <p class="aside">This is of the last run, before your latest edits.</p>}
          <section class="paper" tabIndex={0} aria-label="The report">
            <h2>{project.value.name}</h2>
            {/* The engine has escaped all that came from the user or the guest. Its styles are for the copy. */}
            <div
              dangerouslySetInnerHTML={{
                __html: new DOMParser().parseFromString(report.html, "text/html").body.innerHTML,
              }}
            />
          </section>
        </>
      ) : (
        !standing && <p>Run the program first. The report has its registers, variables, screen and source.</p>
      )}
    </Dialog>
  );
}
