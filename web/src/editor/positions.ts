import type { Text } from "@codemirror/state";
import type { Extent } from "../engine/thread";

/** From the engine's line and column, both counted from 0. */
export function offsetOf(text: Text, line: number, column: number): number {
  const { from, to } = text.line(Math.min(line + 1, text.lines));
  return Math.min(from + column, to);
}

export function rangeOf(text: Text, { start, end }: Extent): { from: number; to: number } {
  return { from: offsetOf(text, ...start), to: offsetOf(text, ...end) };
}

export function placeOf(text: Text, offset: number): [number, number] {
  const { number, from } = text.lineAt(offset);
  return [number - 1, offset - from];
}

/** The start of a line that is counted from 1. */
export function lineStart(text: Text, line: number): number {
  return offsetOf(text, Math.max(line - 1, 0), 0);
}
