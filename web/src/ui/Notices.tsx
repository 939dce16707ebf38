import { X } from "lucide-preact";
import type { VNode } from "preact";
import { dismiss, notices } from "../state/notices";
import { Prose } from "./Article";
import { Button } from "./Button";

export function Notices(): VNode {
  return (
    <div class="notices" aria-live="polite">
      {notices.value.map((notice) => (
        <div
          key={notice.text}
          class={notice.isError ? "notice wrong" : "notice"}
          role={notice.isError ? "alert" : undefined}
        >
          <p>
            <Prose text={notice.text} />
          </p>
          {notice.action && <Button label={notice.action.label} run={() => (dismiss(notice), notice.action?.run())} />}
          <Button class="bare quiet" label="Dismiss" icon={X} run={() => dismiss(notice)} />
        </div>
      ))}
    </div>
  );
}
