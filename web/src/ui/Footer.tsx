import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { attempt, capitalised } from "../state/notices";
import { activity, inspection, isStale, launched, move, remark } from "../state/run";
import { Prose } from "./Article";

function status(): string {
  const seen = inspection.value;
  if (activity.value === "building") return "Building…";
  if (isStale.value) return "Edited. Run builds it again.";
  if (launched.value?.isStarted === false) return "It did not build. The errors are under the source.";
  if (!seen) return activity.value === "none" ? "Ready." : "Running…";
  if (seen.standing === "waiting") return "Waiting for a key.";
  if (seen.standing === "moving") return remark.value || "Running…";
  const lacking = seen.unsupported.length > 0 && `lab86 does not have ${seen.unsupported.join(", ")}`;
  const parts = [remark.value || seen.message, seen.sentence, lacking].flatMap((part) =>
    part ? capitalised(part).replace(/\.$/, "") : [],
  );
  return `${parts.join(". ") || (seen.timeline[1] === 0 ? "At the start" : "Paused")}.`;
}

function Timeline(): VNode | null {
  /** Where the thumb is held, which the run may take a moment to reach. */
  const [dragged, setDragged] = useState<number>();
  if (!inspection.value) return null;
  const [first, here, last] = inspection.value.timeline;
  const seek = async (count: number): Promise<void> => {
    setDragged(count);
    await attempt(() => move((runner) => runner.seek(count)));
    setDragged((now) => (now === count ? undefined : now));
  };
  const text = `${here.toLocaleString("en")} of ${last.toLocaleString("en")}`;
  return (
    <div class="timeline" title="Instructions run. Drag to go back and forth.">
      <input
        type="range"
        aria-label="Timeline"
        aria-valuetext={`instruction ${text}`}
        min={first}
        max={last}
        value={dragged ?? here}
        onInput={(event) => void seek(event.currentTarget.valueAsNumber)}
      />
      <small>{text}</small>
    </div>
  );
}

export function Footer(): VNode {
  const hasFailed = inspection.value?.standing === "failed" || launched.value?.isStarted === false;
  return (
    <footer class="footer">
      <p id="status" role="status" class={hasFailed && !isStale.value ? "wrong" : undefined}>
        <Prose text={status()} />
      </p>
      <Timeline />
    </footer>
  );
}
