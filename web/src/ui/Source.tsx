import { Binary, Files as FilesIcon } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { activeFile, keepEditorInStep, view } from "../editor/editor";
import { analysed } from "../state/analysis";
import { DIALECTS, type Dialect } from "../state/examples";
import { showsBytes } from "../state/preferences";
import { dialog } from "../state/view";
import { active, adjust, changeSetting, project } from "../state/workspace";
import { Button } from "./Button";
import { Files } from "./dialogs/Files";
import { Problems } from "./Problems";
import { Roving } from "./Roving";
import { Select } from "./Select";

/** More are reached through the list of files. */
const MOST_TABS = 12;

function Tabs(): VNode {
  const names = project.value.files.flatMap((file) => (file.text === undefined ? [] : file.name)).slice(0, MOST_TABS);
  if (active.value && !names.includes(active.value)) names.push(active.value);
  const chosen = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    const tab = chosen.current;
    tab?.parentElement?.scrollTo({ left: tab.offsetLeft + tab.offsetWidth - tab.parentElement.clientWidth });
  }, [active.value]);
  return (
    <Roving class="tabs" role="tablist" label="Files">
      {names.map((name) => (
        <button
          type="button"
          key={name}
          ref={name === active.value ? chosen : null}
          role="tab"
          aria-selected={name === active.value}
          onClick={() => adjust({ active: name })}
        >
          {name}
        </button>
      ))}
    </Roving>
  );
}

function DialectChoice(): VNode {
  const [chosen, found] = [
    project.value.settings.dialect ?? "",
    DIALECTS[analysed.value?.dialect as Dialect] as string | undefined,
  ];
  const automatic = chosen === "" && found ? `${found} (auto)` : "Automatic";
  return (
    <Select
      class="bare"
      label="Dialect"
      value={chosen}
      options={[["", automatic], ...Object.entries(DIALECTS)]}
      choose={(dialect) => changeSetting("dialect", dialect)}
    />
  );
}

function Editor(): VNode {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    holder.current?.append(view.dom);
    return keepEditorInStep();
  }, []);
  const file = activeFile.value;
  const size = file?.bytes?.length.toLocaleString("en");
  return (
    <>
      <div ref={holder} class="editor" hidden={file?.text === undefined} />
      {file?.text === undefined && (
        <p class="empty grows">
          {file
            ? `${file.name} is not text, and has ${size} bytes. A program's instructions are under Code as it runs.`
            : "This project has no files."}
        </p>
      )}
    </>
  );
}

export function Source(): VNode {
  return (
    <section class="source" aria-label="Source">
      <div class="strip">
        <Tabs />
        <Button
          class="bare quiet"
          label="Files"
          icon={FilesIcon}
          hint="Add, rename and delete files"
          run={() => (dialog.value = <Files />)}
        />
        <span class="grows" />
        <Button
          class="bare quiet"
          label="Addresses and bytes"
          icon={Binary}
          isPressed={showsBytes.value}
          run={() => (showsBytes.value = !showsBytes.peek())}
        />
        <DialectChoice />
      </div>
      <Editor />
      <Problems />
    </section>
  );
}
