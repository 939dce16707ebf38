// The panes that list values in memory.

import { ChevronDown, ChevronUp } from "lucide-preact";
import type { VNode } from "preact";
import type { Inspection, Row } from "../../engine/thread";
import { alter, memoryStart, showMemory } from "../../state/run";
import { Prose } from "../Article";
import { Button } from "../Button";
import { Field } from "../Field";
import { LineLink } from "../Problems";
import { Cell } from "../Registers";
import { Roving } from "../Roving";
import { Select } from "../Select";

const RADIXES: [string, string][] = [
  ["declared", "As declared"],
  ["hex", "Hex"],
  ["unsigned", "Unsigned"],
  ["signed", "Signed"],
  ["binary", "Binary"],
  ["text", "Text"],
];

function Rows({ label, rows }: { label: string; rows: Row[] }): VNode {
  return (
    <Roving class={`rows ${label.toLowerCase()}`} label={label}>
      {rows.map(({ heading, values, remark }) => (
        <>
          <span class="heading">{heading}</span>
          <span>
            {values.map((value) => (
              <Cell value={value} />
            ))}
            <small>{remark}</small>
          </span>
        </>
      ))}
    </Roving>
  );
}

export function Variables({ seen }: { seen: Inspection }): VNode {
  if (seen.variables.length === 0) return <p class="empty">No variables are known. Its bytes are under Memory.</p>;
  return (
    <>
      <Select
        class="bare radix"
        label="Show numbers"
        value={seen.radix}
        options={RADIXES}
        choose={(radix) => alter((runner) => runner.command(`radix ${radix}`))}
      />
      <Rows label="Variables" rows={seen.variables} />
    </>
  );
}

export function Stack({ seen }: { seen: Inspection }): VNode {
  return (
    <>
      <ol class="calls" aria-label="Calls">
        {seen.calls.map(({ name, place, at }) => (
          <li>
            <code>{name}</code> {at ? <LineLink at={at} /> : place}
          </li>
        ))}
      </ol>
      {seen.stack.length === 0 ? <p class="empty">The stack is empty.</p> : <Rows label="Stack" rows={seen.stack} />}
    </>
  );
}

export function Memory({ seen: { memory } }: { seen: Inspection }): VNode {
  return (
    <>
      <div class="line">
        <Field
          label="From"
          action="Go"
          value={memoryStart.value}
          placeholder="ds:si, B800:0 or a name"
          submit={showMemory}
        />
        <Button class="bare quiet" label="Earlier bytes" icon={ChevronUp} run={() => showMemory(memory.previous)} />
        <Button class="bare quiet" label="Later bytes" icon={ChevronDown} run={() => showMemory(memory.next)} />
      </div>
      {memory.error && (
        <p class="wrong" role="alert">
          <Prose text={memory.error} />
        </p>
      )}
      <Rows label="Memory" rows={memory.rows} />
    </>
  );
}
