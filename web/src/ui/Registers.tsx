import type { VNode } from "preact";
import type { Value } from "../engine/thread";
import { inspection } from "../state/run";
import { dialog } from "../state/view";
import { ValueDialog } from "./dialogs/ValueDialog";
import { Roving } from "./Roving";

export function Cell({ value, isNamed = false }: { value: Value; isNamed?: boolean }): VNode {
  const { name, text, hasChanged } = value;
  return (
    <button
      type="button"
      class={hasChanged ? "cell changed" : "cell"}
      title={isNamed ? undefined : name}
      aria-label={`${name} ${text}${hasChanged ? ", changed" : ""}`}
      onClick={() => (dialog.value = <ValueDialog value={value} />)}
    >
      {isNamed && <i>{name} </i>}
      {text}
    </button>
  );
}

export function Registers(): VNode | null {
  const seen = inspection.value;
  if (!seen) return null;
  const cells = (values: Value[]): VNode[] => values.map((value) => <Cell key={value.name} value={value} isNamed />);
  return (
    <Roving class="registers" label="Registers">
      <div class="main">
        {seen.mainRegisters.map(({ values, remark }) => (
          <div>
            {cells(values)}
            <small>{remark}</small>
          </div>
        ))}
      </div>
      <div class="others">{cells(seen.otherRegisters)}</div>
      <div class="flags">{cells(seen.flags)}</div>
      {seen.coprocessor.length > 0 && (
        <div class="flags">
          {seen.coprocessor.map(([name, text]) => (
            <span class="cell">
              <i>{name}</i> {text}
            </span>
          ))}
        </div>
      )}
    </Roving>
  );
}
