import { Download, FileUp, FolderUp, Plus, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { tell } from "../../state/notices";
import { deleteProject, switchTo } from "../../state/start";
import * as store from "../../state/store";
import type { Work } from "../../state/store";
import { bring, downloadProject, pick } from "../../state/transfer";
import { editProject, oneFile, project, stranded, unsaved, work } from "../../state/workspace";
import { Button } from "../Button";
import { Field } from "../Field";
import { useAnswer } from "../hooks";
import { Dialog, closeDialog } from "./Dialog";

function Entry({ saved, note, children }: { saved: Work; note?: string; children?: VNode | VNode[] }): VNode {
  const isOpen = saved.id === work.value.id;
  const when = new Date(saved.savedAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return (
    <li>
      {saved.isDeleted ? (
        <span class="grows">{saved.project.name}</span>
      ) : (
        <Button class="quiet grows" label={saved.project.name} run={() => (isOpen ? closeDialog() : switchTo(saved))} />
      )}
      <small>{note ?? (isOpen ? "open" : when)}</small>
      {children}
    </li>
  );
}

async function openFromDisk(kind: "files" | "folder"): Promise<void> {
  const offered = await pick(kind);
  if (offered.length > 0) closeDialog();
  await bring(offered);
}

export function Projects(): VNode {
  const [changes, setChanges] = useState(0);
  const [doomed, setDoomed] = useState("");
  const all = useAnswer(() => store.list().catch(() => []), [changes, work.value.revision]) ?? [];
  const changing = (change: () => Promise<void>) => (): Promise<void> =>
    change().finally(() => setChanges((count) => count + 1));
  const restore = ({ id }: Work): (() => Promise<void>) => changing(() => store.markDeleted(id, false));
  const remove = async (saved: Work): Promise<void> => {
    await deleteProject(saved.id);
    tell({ text: `Deleted ${saved.project.name}.`, action: { label: "Undo", run: restore(saved) } });
  };
  const kept = all.filter(({ id, isDeleted }) => !isDeleted && !stranded.value.some((other) => other.id === id));
  const deleted = all.filter((saved) => saved.isDeleted);
  return (
    <Dialog title="Projects">
      <Field
        label="This project"
        action="Rename"
        value={project.value.name}
        submit={(name) => editProject({ name: name.trim() || "Untitled" })}
      />
      <div class="actions">
        <Button label="New" icon={Plus} run={() => switchTo(unsaved(oneFile("Untitled", "")))} />
        <Button
          label="Open files"
          icon={FileUp}
          hint="Sources, a zip, a .com or an .exe"
          run={() => openFromDisk("files")}
        />
        <Button label="Open a folder" icon={FolderUp} run={() => openFromDisk("folder")} />
        <Button label="Download" icon={Download} run={downloadProject} />
      </div>
      <h3>Saved in this browser</h3>
      {kept.length + stranded.value.length === 0 && (
        <p class="aside">A project is saved here from your first keystroke.</p>
      )}
      <ul class="entries">
        {stranded.value.map((saved) => (
          <Entry key={saved.id} saved={saved} note="not saved: lasts until this tab closes" />
        ))}
        {kept.map((saved) => (
          <Entry key={saved.id} saved={saved}>
            <Button
              class="bare quiet"
              label={`Delete ${saved.project.name}`}
              icon={Trash2}
              run={changing(() => remove(saved))}
            />
          </Entry>
        ))}
      </ul>
      {deleted.length > 0 && (
        <details>
          <summary>Deleted projects</summary>
          <ul class="entries">
            {deleted.map((saved) => (
              <Entry key={saved.id} saved={saved}>
                <Button label="Restore" run={restore(saved)} />
                {doomed === saved.id ? (
                  <Button class="wrong" label="Erase for ever" run={changing(() => store.erase(saved.id))} />
                ) : (
                  <Button label="Erase" run={() => setDoomed(saved.id)} />
                )}
              </Entry>
            ))}
          </ul>
        </details>
      )}
    </Dialog>
  );
}
