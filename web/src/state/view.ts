// What the page is showing.

import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import type { Line } from "../engine/thread";
import { adjust } from "./workspace";

export type PaneName = "Variables" | "Stack" | "Memory" | "Code" | "Devices" | "Output" | "Check" | "Console";

/** Which half a narrow window shows. */
export const half = signal<"code" | "result">("code");
export const pane = signal<PaneName>("Variables");
export const dialog = signal<ComponentChildren>(null);
export const isEmbedded = signal(false);
/** The editor scrolls to each new one. */
export const wanted = signal<(Line & { takesFocus: boolean }) | undefined>(undefined);
/** Counts the requests to give the program the keyboard. */
export const screenCalls = signal(0);

export function reveal(line: Line, takesFocus: boolean): void {
  adjust({ active: line.file });
  if (takesFocus) half.value = "code";
  wanted.value = { ...line, takesFocus };
}
