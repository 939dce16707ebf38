import type { LucideIcon } from "lucide-preact";
import type { VNode } from "preact";
import { attempt } from "../state/notices";

interface Props {
  label: string;
  run: () => unknown;
  icon?: LucideIcon;
  /** The tooltip. */
  hint?: string;
  /** `bare` has only its icon, and `shrinks` has its label only where there is room. */
  class?: string;
  isOff?: boolean;
  isPressed?: boolean;
}

/** One that is off keeps the focus, so that stepping to a program's end does not lose the user's place. */
export function Button({ label, run, icon: Icon, hint, class: look = "", isOff = false, isPressed }: Props): VNode {
  const title = hint ?? (look.includes("bare") ? label : undefined);
  return (
    <button
      type="button"
      class={look}
      title={title}
      aria-disabled={isOff}
      aria-pressed={isPressed}
      onClick={() => isOff || void attempt(run)}
    >
      {Icon && <Icon aria-hidden="true" />}
      <span>{label}</span>
    </button>
  );
}
