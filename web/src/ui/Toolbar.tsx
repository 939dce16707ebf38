import {
  ArrowDownToDot,
  ArrowUpFromDot,
  ListChecks,
  Pause,
  Play,
  RedoDot,
  RotateCcw,
  Square,
  UndoDot,
} from "lucide-preact";
import type { VNode } from "preact";
import { check, hasScenario, isChecking, stopChecking } from "../state/check";
import {
  canContinue,
  canGoBack,
  canPause,
  canStep,
  choosePace,
  restart,
  runOrPause,
  step,
  stepBack,
} from "../state/controls";
import { activity, pace, stop, type Pace } from "../state/run";
import { isEmbedded } from "../state/view";
import { Button } from "./Button";
import { OpenWhole } from "./Header";
import { Select } from "./Select";

const PACES: [Pace, string][] = [
  [{ stepMs: 1000 }, "1 line a second"],
  [{ stepMs: 200 }, "5 lines a second"],
  [{ doublings: -4 }, "1/16 speed"],
  [{ doublings: -2 }, "1/4 speed"],
  [{ doublings: 0 }, "Normal speed"],
  [{ doublings: 2 }, "4× speed"],
  [{}, "Full speed"],
];

export function Toolbar(): VNode {
  const [isMoving, isIdle] = [canPause.value, activity.value === "none"];
  const label = isMoving ? "Pause" : canContinue.value ? "Continue" : "Run";
  return (
    <div class="toolbar" role="group" aria-label="Running">
      <Button
        class="primary run"
        label={label}
        icon={isMoving ? Pause : Play}
        hint="Ctrl+Enter or F9"
        isOff={activity.value === "building"}
        run={runOrPause}
      />
      <Button
        class="quiet shrinks"
        label="Stop"
        icon={Square}
        hint="Stop"
        isOff={isIdle && !isChecking.value}
        run={() => (isChecking.peek() ? stopChecking() : stop())}
      />
      <Button
        class="quiet shrinks on-desk"
        label="Restart"
        icon={RotateCcw}
        hint="Build, and run from the start"
        isOff={isIdle}
        run={restart}
      />
      <hr />
      <Button
        class="quiet shrinks"
        label="Back"
        icon={UndoDot}
        hint="Undo the last line (F6)"
        isOff={!canGoBack.value}
        run={stepBack}
      />
      <Button
        class="quiet shrinks"
        label="Step"
        icon={ArrowDownToDot}
        hint="Run one line (F8)"
        isOff={!canStep.value}
        run={() => step("into")}
      />
      <Button
        class="quiet shrinks"
        label="Over"
        icon={RedoDot}
        hint="Run a call or a loop as one step (Shift+F8)"
        isOff={!canStep.value}
        run={() => step("over")}
      />
      <Button
        class="quiet shrinks"
        label="Out"
        icon={ArrowUpFromDot}
        hint="Run until this procedure returns"
        isOff={!canContinue.value}
        run={() => step("out")}
      />
      <hr />
      <span class="on-desk">
        <Speed />
      </span>
      <span class="grows" />
      {hasScenario.value && (
        <Button
          class="check shrinks"
          label="Check"
          icon={ListChecks}
          hint="Run the assignment's cases"
          isOff={isChecking.value}
          run={check}
        />
      )}
      {isEmbedded.value && <OpenWhole />}
    </div>
  );
}

export function Speed(): VNode {
  const options = PACES.map(([it, text]): [string, string] => [JSON.stringify(it), text]);
  return (
    <Select
      class="bare"
      label="Speed"
      value={JSON.stringify(pace.value)}
      options={options}
      choose={(chosen) => choosePace(JSON.parse(chosen) as Pace)}
    />
  );
}
