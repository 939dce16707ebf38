// The keyboard and the mouse, on their way to the program.

import { attempt } from "../state/notices";
import { activity, alter, inspection, launched, picture, withRunner, type Runner } from "../state/run";

function send(input: (runner: Runner) => Promise<unknown>): void {
  if (launched.peek()?.isStarted) void attempt(() => withRunner(input));
}

export function sendKey(code: string, key: string, pressed: boolean): void {
  send((runner) => runner.key(code, key, pressed));
}

export function releaseKeys(): void {
  send((runner) => runner.releaseKeys());
}

export function typeText(text: string): void {
  if (text !== "") send((runner) => runner.typeText(text));
}

/** Whether the page or the browser keeps this key. A step that waits for a key counts as running. */
function isKept({ key, code, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent): boolean {
  if (metaKey || (ctrlKey && key === "Enter") || (shiftKey && key === "Tab") || (ctrlKey && !altKey && code === "KeyV"))
    return true;
  const isRunning = activity.peek() === "moving" && (inspection.peek()?.standing !== "arrived" || !/^F\d/.test(key));
  return !isRunning && /^(F\d+|Tab)$/.test(key);
}

export function onKeyDown(event: KeyboardEvent): void {
  const { code, key } = event;
  // These come out as text, in an input event.
  if (event.isComposing || ["Dead", "Process", "Unidentified"].includes(key) || isKept(event)) return;
  event.preventDefault();
  event.stopPropagation();
  // Windows sends a Ctrl before it.
  if (key === "AltGraph") return releaseKeys();
  const isOption = event.altKey && navigator.userAgent.includes("Mac") && /^[[\]{}|\\@#~^]$/.test(key);
  if (isOption) typeText(key);
  else sendKey(code, key, true);
}

export function onKeyUp({ code, key }: KeyboardEvent): void {
  if (key !== "AltGraph") sendKey(code, key, false);
}

/** A phone's keyboard sends Backspace only while there is something to delete, so the field always holds this. */
export const FILLER = " ";

export function onInput(event: Event): void {
  const field = event.currentTarget as HTMLTextAreaElement;
  if ((event as InputEvent).isComposing) return;
  if (field.value === "") typeText("\b");
  else typeText(field.value.replace(FILLER, ""));
  field.value = FILLER;
}

export function onPointer(event: PointerEvent): void {
  const [canvas, shown] = [event.currentTarget as HTMLElement, picture.peek()];
  if (!shown) return;
  if (event.type === "pointerdown") canvas.setPointerCapture(event.pointerId);
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const scaled = (share: number, size: number): number => Math.max(0, Math.min(size - 1, Math.floor(share * size)));
  const [x, y] = [
    scaled((event.clientX - left) / width, shown.width),
    scaled((event.clientY - top) / height, shown.height),
  ];
  const point = (runner: Runner): Promise<unknown> => runner.point(x, y, event.buttons & 7);
  // A click may turn a device's switch, which must show even while paused.
  if (event.type === "pointerdown" && inspection.peek()?.devices.length) void attempt(() => alter(point));
  else send(point);
}
