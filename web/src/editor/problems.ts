// Errors, warnings and findings, as one list and as marks in the text.

import type { Diagnostic } from "@codemirror/lint";
import type { Text } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { computed } from "@preact/signals";
import type { Problem, Repair } from "../engine/thread";
import { analysed } from "../state/analysis";
import { inspection, isStale, launched } from "../state/run";
import { rangeOf } from "./positions";

/** As text, so that a look at a running program that finds nothing new redraws nothing. */
const findingsAsText = computed(() => JSON.stringify(inspection.value?.findings ?? []));
export const findings = computed(() => JSON.parse(findingsAsText.value) as Problem[]);

/** Here the dialect is chosen from a menu, not by an option. */
export function forThePage(fix: string): string {
  return fix.replaceAll(/`--dialect (\w+)`/g, "the dialect $1");
}

/** The build adds only what the editor cannot know, such as the linker's errors. */
export const problems = computed((): Problem[] => {
  const typed = analysed.value?.problems ?? [];
  if (isStale.value) return typed;
  const isKnown = (built: Problem): boolean =>
    typed.some(
      ({ at, message }) =>
        (at?.line === built.at?.line && at?.file === built.at?.file) || built.message.endsWith(message),
    );
  return [...typed, ...(launched.value?.problems ?? []).filter((problem) => !isKnown(problem)), ...findings.value];
});

export function repair(view: EditorView, { edits }: Repair): void {
  view.dispatch({
    changes: edits.map(([extent, insert]) => ({ ...rangeOf(view.state.doc, extent), insert })),
    scrollIntoView: true,
  });
  view.focus();
}

export function diagnostics(text: Text, file: string, all: Problem[]): Diagnostic[] {
  return all.flatMap(({ kind, at, extent, message, fix, repairs }): Diagnostic[] => {
    if (at?.file !== file || at.line > text.lines) return [];
    const line = text.line(Math.max(at.line, 1));
    const range = extent ? rangeOf(text, extent) : { from: line.to - line.text.trimStart().length, to: line.to };
    const actions = repairs.map((it) => ({
      name: it.title,
      apply: (view: EditorView) => view.state.doc.eq(text) && repair(view, it),
    }));
    return [
      {
        ...range,
        severity: kind === "error" ? "error" : "warning",
        message: fix ? `${message}\n${forThePage(fix)}` : message,
        actions,
      },
    ];
  });
}
