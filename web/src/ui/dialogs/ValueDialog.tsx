import { Eye, History, MemoryStick } from "lucide-preact";
import type { VNode } from "preact";
import type { Value } from "../../engine/thread";
import { tell } from "../../state/notices";
import { alter, move, showMemory, withRunner } from "../../state/run";
import { Button } from "../Button";
import { Field } from "../Field";
import { useAnswer } from "../hooks";
import { Dialog, closeDialog } from "./Dialog";

export function ValueDialog({ value: { name, spot } }: { value: Value }): VNode {
  const forms = useAnswer(() => withRunner((runner) => runner.describe(spot)), [spot]);
  const assign = async (text: string): Promise<void> => {
    await alter((runner) => runner.assign(spot, text));
    closeDialog();
  };
  const watch = async (): Promise<void> => {
    const id = await alter((runner) => runner.watch(spot, name));
    tell({
      text: `The run stops when ${name} is written.`,
      action: { label: "Stop watching", run: () => alter((runner) => runner.command(`delete ${id}`)) },
    });
    closeDialog();
  };
  return (
    <Dialog title={name} class="narrow">
      <p class="code">{forms}</p>
      <Field label="New value" action="Set" placeholder="42, 2Ah or 'a'" takesFocus submit={assign} />
      <div class="actions">
        <Button
          label="Who wrote this?"
          icon={History}
          hint="Goes back to the instruction that did"
          run={() => (closeDialog(), move((runner) => runner.findWriter(spot)))}
        />
        {"segment" in spot && <Button label="Stop at a write" icon={Eye} run={watch} />}
        {"segment" in spot && (
          <Button
            label="Show in memory"
            icon={MemoryStick}
            run={() => (
              closeDialog(),
              showMemory(
                [spot.segment, spot.offset].map((part) => part.toString(16).toUpperCase().padStart(4, "0")).join(":"),
              )
            )}
          />
        )}
      </div>
    </Dialog>
  );
}
