import { CircleX, TriangleAlert } from "lucide-preact";
import type { VNode } from "preact";
import { activeFile, view } from "../editor/editor";
import { findings, forThePage, problems, repair } from "../editor/problems";
import type { Line, Problem } from "../engine/thread";
import { analysed } from "../state/analysis";
import { move } from "../state/run";
import { reveal } from "../state/view";
import { active } from "../state/workspace";
import { Prose } from "./Article";
import { Button } from "./Button";

const MOST_LISTED = 50;

export function LineLink({ at, before = "" }: { at: Line; before?: string }): VNode {
  const place = at.file === active.value ? `line ${at.line}` : `${at.file}:${at.line}`;
  return <Button class="link" label={before + place} run={() => reveal(at, true)} />;
}

function Entry({ problem }: { problem: Problem }): VNode {
  const { kind, at, message, fix, repairs, related } = problem;
  const [Icon, finding] = [kind === "error" ? CircleX : TriangleAlert, findings.value.indexOf(problem)];
  const canRepair = at?.file === active.value && analysed.value?.file === activeFile.value;
  return (
    <li class={kind === "error" ? "error" : "warning"}>
      <Icon role="img" aria-hidden="false" aria-label={kind} />
      <div>
        {at && <LineLink at={at} />} <Prose text={message} />
        <p>
          {fix && <Prose text={forThePage(fix)} />}
          {related.map(([how, line]) => (
            <LineLink at={line} before={`${how} at `} />
          ))}
          {at?.file === active.value &&
            repairs.map((it) => (
              <Button
                class="small"
                label={it.title.replaceAll("`", "")}
                isOff={!canRepair}
                run={() => repair(view, it)}
              />
            ))}
          {finding >= 0 && (
            <Button class="small" label="Go to that moment" run={() => move((runner) => runner.goToFinding(finding))} />
          )}
        </p>
      </div>
    </li>
  );
}

export function Problems(): VNode | null {
  const all = problems.value;
  if (all.length === 0) return null;
  return (
    <ul class="problems" aria-label="Problems" tabIndex={0}>
      {all.slice(0, MOST_LISTED).map((problem) => (
        <Entry problem={problem} />
      ))}
      {all.length > MOST_LISTED && <li>and {all.length - MOST_LISTED} more</li>}
    </ul>
  );
}
