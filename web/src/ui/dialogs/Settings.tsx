import type { VNode } from "preact";
import type { Settings as Typed } from "../../engine/thread";
import { textSize, theme } from "../../state/preferences";
import { changeSetting, project } from "../../state/workspace";
import { VERBATIM } from "../Field";
import { Select } from "../Select";
import { Dialog } from "./Dialog";

const LINES: [keyof Typed, string, string][] = [
  ["arguments", "Command line", "input.txt /v"],
  ["keys", "Keys to type at the start", "12<Enter>"],
  ["devices", "Devices", "traffic-lights 8255@80h"],
  ["defines", "Defined names", "DEBUG SIZE=8"],
  ["speed", "Instructions in a millisecond", "as usual"],
];

export function Settings(): VNode {
  const { settings } = project.value;
  return (
    <Dialog title="Settings">
      <h3>This browser</h3>
      <div class="form">
        <Select
          label="Colours"
          value={theme.value}
          choose={(chosen) => (theme.value = chosen as typeof theme.value)}
          options={[
            ["", "As the system"],
            ["light", "Light"],
            ["dark", "Dark"],
          ]}
        />
        <Select
          label="Text size"
          value={String(textSize.value)}
          choose={(size) => (textSize.value = Number(size))}
          options={[
            ["100", "Usual"],
            ["115", "Large"],
            ["135", "Larger"],
            ["160", "For a projector"],
          ]}
        />
      </div>
      <h3>This project</h3>
      <div class="form">
        {LINES.map(([name, label, sample]) => (
          <label>
            <span>{label}</span>
            <input
              type="text"
              value={settings[name]}
              placeholder={sample}
              onInput={(event) => changeSetting(name, event.currentTarget.value)}
              {...VERBATIM}
            />
          </label>
        ))}
        <Select
          label="Processor"
          value={settings.cpu ?? ""}
          choose={(cpu) => changeSetting("cpu", cpu)}
          options={[
            ["", "386"],
            ["8086", "8086"],
          ]}
        />
      </div>
    </Dialog>
  );
}
