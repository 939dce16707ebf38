import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** The button on the nearest row above or below that is closest to the column of `from`. */
function across(buttons: HTMLElement[], from: HTMLElement, direction: number): HTMLElement | undefined {
  const here = from.getBoundingClientRect();
  const placed = buttons.map((button) => ({ button, box: button.getBoundingClientRect() }));
  const distance = ({ box }: { box: DOMRect }): number =>
    Math.abs(box.top - here.top) * 100 + Math.abs(box.left - here.left);
  return placed
    .filter(({ box }) => (box.top - here.top) * direction > here.height / 2)
    .sort((one, other) => distance(one) - distance(other))[0]?.button;
}

interface Props {
  label: string;
  class?: string;
  role?: "group" | "tablist";
  children: ComponentChildren;
}

/** Many buttons that are one stop for Tab, with the arrows to move among them. */
export function Roving({ label, class: look, role = "group", children }: Props): VNode {
  const [root, stop] = [useRef<HTMLDivElement>(null), useRef<Element | null>(null)];
  const buttons = (): HTMLElement[] => [...(root.current?.querySelectorAll("button") ?? [])];
  const settle = (): void => {
    const all = buttons();
    const chosen = all.find((it) => it.ariaSelected === "true") ?? all.find((it) => it === stop.current) ?? all[0];
    all.forEach((button) => (button.tabIndex = button === chosen ? 0 : -1));
  };
  useLayoutEffect(settle);
  const onKeyDown = (event: KeyboardEvent): void => {
    const [all, from] = [buttons(), event.target as HTMLElement];
    const moves: Record<string, (() => HTMLElement | undefined) | undefined> = {
      ArrowLeft: () => all.at(all.indexOf(from) - 1),
      ArrowRight: () => all[(all.indexOf(from) + 1) % all.length],
      ArrowUp: () => across(all, from, -1),
      ArrowDown: () => across(all, from, 1),
      Home: () => all[0],
      End: () => all.at(-1),
    };
    const to = moves[event.key]?.();
    if (!to) return;
    event.preventDefault();
    to.focus();
    if (role === "tablist") to.click();
  };
  const onFocusIn = (event: FocusEvent): void => {
    stop.current = event.target as Element;
    settle();
  };
  return (
    <div ref={root} class={look} role={role} aria-label={label} onKeyDown={onKeyDown} onFocusIn={onFocusIn}>
      {children}
    </div>
  );
}
