import { computed } from "@preact/signals";
import type { VNode } from "preact";
import type { Inspection } from "../../engine/thread";
import { hasScenario } from "../../state/check";
import { inspection } from "../../state/run";
import { pane, type PaneName } from "../../state/view";
import { Roving } from "../Roving";
import { Cases } from "./Cases";
import { Code, Console, Devices, Output } from "./machine";
import { Memory, Stack, Variables } from "./values";

const OF_A_RUN: Record<Exclude<PaneName, "Check">, (props: { seen: Inspection }) => VNode> = {
  Variables,
  Stack,
  Memory,
  Code,
  Devices,
  Output,
  Console,
};

const hasDevices = computed(() => Boolean(inspection.value?.devices.length));

function Content({ name }: { name: PaneName }): VNode {
  if (name === "Check") return <Cases />;
  const [Pane, seen] = [OF_A_RUN[name], inspection.value];
  return seen ? (
    <Pane seen={seen} />
  ) : (
    <p class="empty">Registers, variables and memory show here once the program has started.</p>
  );
}

export function Panes(): VNode {
  const names = (Object.keys(OF_A_RUN) as PaneName[]).filter((name) => name !== "Devices" || hasDevices.value);
  if (hasScenario.value) names.unshift("Check");
  const chosen = names.includes(pane.value) ? pane.value : "Variables";
  return (
    <div class="panes">
      <Roving class="tabs" role="tablist" label="Panes">
        {names.map((name) => (
          <button
            type="button"
            key={name}
            role="tab"
            aria-selected={name === chosen}
            onClick={() => (pane.value = name)}
          >
            {name}
          </button>
        ))}
      </Roving>
      <div class="pane" role="tabpanel" aria-label={chosen} tabIndex={0} key={chosen}>
        <Content name={chosen} />
      </div>
    </div>
  );
}
