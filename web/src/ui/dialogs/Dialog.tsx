import { X } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { dialog } from "../../state/view";
import { Button } from "../Button";
import { Notices } from "../Notices";

export function closeDialog(): void {
  dialog.value = null;
}

/** It holds the notices while it is open, since all else is out of reach. */
export function Dialog({
  title,
  class: look,
  children,
}: {
  title: string;
  class?: string;
  children: ComponentChildren;
}): VNode {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const shown = element.current;
    shown?.showModal();
    // Closing gives the focus back to what had it.
    return () => shown?.close();
  }, []);
  return (
    <dialog
      ref={element}
      class={look}
      aria-label={title}
      onCancel={closeDialog}
      onMouseDown={(event) => event.target === element.current && closeDialog()}
    >
      <div class="title">
        <h2>{title}</h2>
        <Button class="bare quiet" label="Close" icon={X} run={closeDialog} />
      </div>
      <div class="body">{children}</div>
      <Notices />
    </dialog>
  );
}
