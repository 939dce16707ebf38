import { Download, FileUp, Pencil, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ProjectFile } from "../../engine/thread";
import { addFiles, KEPT_REMOVED, createFile, deleteFile, renameFile } from "../../state/files";
import { bring, downloadFile, pick } from "../../state/transfer";
import { adjust, project, work } from "../../state/workspace";
import { Button } from "../Button";
import { Field } from "../Field";
import { Dialog, closeDialog } from "./Dialog";

function Entry({ file }: { file: ProjectFile }): VNode {
  const [isRenaming, setRenaming] = useState(false);
  if (isRenaming) {
    return (
      <li ref={(item) => item?.querySelector("input")?.focus()}>
        <Field
          label="New name"
          action="Rename"
          value={file.name}
          submit={(name) => (renameFile(file, name), setRenaming(false))}
        />
      </li>
    );
  }
  return (
    <li>
      <Button class="quiet grows" label={file.name} run={() => (adjust({ active: file.name }), closeDialog())} />
      {file.name === project.value.main && <small>runs</small>}
      <Button class="bare quiet" label={`Rename ${file.name}`} icon={Pencil} run={() => setRenaming(true)} />
      <Button class="bare quiet" label={`Download ${file.name}`} icon={Download} run={() => downloadFile(file)} />
      <Button class="bare quiet" label={`Delete ${file.name}`} icon={Trash2} run={() => deleteFile(file)} />
    </li>
  );
}

export function Files(): VNode {
  const { removed } = work.value;
  return (
    <Dialog title="Files">
      <Field
        label="New file"
        action="Create"
        placeholder="io.inc"
        takesFocus
        submit={(name) => (createFile(name), closeDialog())}
      />
      <div class="actions">
        <Button label="Add files" icon={FileUp} run={async () => bring(await pick("files"), true)} />
      </div>
      <ul class="entries">
        {project.value.files.map((file) => (
          <Entry key={file.name} file={file} />
        ))}
      </ul>
      {removed.length > 0 && (
        <details>
          <summary>Deleted and replaced files</summary>
          <p class="aside">The last {KEPT_REMOVED} are kept.</p>
          <ul class="entries">
            {removed.map((file) => (
              <li>
                <span class="grows">{file.name}</span>
                <Button label="Restore" run={() => addFiles([file])} />
              </li>
            ))}
          </ul>
        </details>
      )}
    </Dialog>
  );
}
