// The panes of instructions, devices, output and typed commands.

import { signal } from "@preact/signals";
import { Download } from "lucide-preact";
import type { VNode } from "preact";
import type { CodeRow, Inspection } from "../../engine/thread";
import { canContinue } from "../../state/controls";
import { addFiles } from "../../state/files";
import { messageOf } from "../../state/notices";
import { alter, move, withRunner } from "../../state/run";
import { downloadFile } from "../../state/transfer";
import { Button } from "../Button";
import { Field } from "../Field";
import { useAnswer } from "../hooks";
import { Roving } from "../Roving";

const KEPT_EXCHANGES = 50;
const SHOWN_CHARACTERS = 4000;

export function Code({ seen }: { seen: Inspection }): VNode {
  const toggle = ({ address, breakpoint }: CodeRow): Promise<string> =>
    alter((runner) => runner.command(breakpoint === undefined ? `break ${address}` : `delete ${breakpoint}`));
  return (
    <>
      <div class="line">
        <Button
          class="small"
          label="Back one instruction"
          isOff={seen.timeline[1] <= seen.timeline[0]}
          run={() => move((runner) => runner.command("back instruction"))}
        />
        <Button
          class="small"
          label="Run one instruction"
          isOff={!canContinue.value}
          run={() => move((runner) => runner.command("instruction"))}
        />
      </div>
      <Roving class="instructions" label="Instructions">
        {seen.code.map((row) => (
          <>
            {row.label && <b>{row.label}:</b>}
            <div class={row.isNext ? "next" : undefined}>
              <Button
                class="cell"
                label={row.address}
                hint="Set or clear a breakpoint"
                isPressed={row.breakpoint !== undefined}
                run={() => toggle(row)}
              />
              <small>{row.bytes}</small>
              <span>{row.text}</span>
            </div>
          </>
        ))}
      </Roving>
    </>
  );
}

export function Devices({ seen }: { seen: Inspection }): VNode {
  return (
    <div class="rows">
      {seen.devices.map(({ name, value, canBeSet }) => (
        <>
          <span class="heading">{name}</span>
          <span class="line">
            <pre>{value}</pre>
            {canBeSet && (
              <Field
                class="bare"
                label={`New ${name}`}
                action="Set"
                submit={(text) => alter((runner) => runner.command(`device ${name} = ${text}`)).then(() => "")}
              />
            )}
          </span>
        </>
      ))}
    </div>
  );
}

export function Output({ seen }: { seen: Inspection }): VNode {
  const moment = seen.standing === "moving" ? 0 : seen.timeline[1];
  const files = useAnswer(() => withRunner((runner) => runner.writtenFiles()), [moment]) ?? [];
  return (
    <>
      {seen.output === "" && files.length === 0 && (
        <p class="empty">What the program prints through DOS, and the files that it writes, come here.</p>
      )}
      {files.map((file) => (
        <section class="written" aria-label={file.name}>
          <div class="line">
            <strong class="grows">{file.name}</strong>
            <Button class="small" label="Keep in the project" run={() => addFiles([file])} />
            <Button class="bare quiet" label={`Download ${file.name}`} icon={Download} run={() => downloadFile(file)} />
          </div>
          <pre>{file.text?.slice(0, SHOWN_CHARACTERS) ?? `${file.bytes?.length} bytes`}</pre>
        </section>
      ))}
      <pre>{seen.output}</pre>
    </>
  );
}

/** The latest first. */
const exchanges = signal<string[]>([]);

async function command(line: string): Promise<string> {
  const answer = await alter((runner) => runner.command(line)).catch(messageOf);
  exchanges.value = [`> ${line}\n${answer}`.trimEnd(), ...exchanges.peek()].slice(0, KEPT_EXCHANGES);
  return "";
}

export function Console(): VNode {
  return (
    <>
      <Field label="Command" action="Do" placeholder="help, print ax+1, break 12 if cx == 0" submit={command} />
      <pre role="log">{exchanges.value.join("\n")}</pre>
    </>
  );
}
