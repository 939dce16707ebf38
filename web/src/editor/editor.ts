// The one editor, kept in step with the project and the run.

import { setDiagnostics } from "@codemirror/lint";
import type { EditorState } from "@codemirror/state";
import { EditorView, type ViewUpdate } from "@codemirror/view";
import { batch, computed, effect, untracked } from "@preact/signals";
import { analysed, builtInFiles } from "../state/analysis";
import { extensionOf, findFile, setBreakpoints, setText } from "../state/files";
import { inspection, isStale } from "../state/run";
import { wanted } from "../state/view";
import { active, breakpoints, opening, project } from "../state/workspace";
import { analysisEffects, breakpointLines, breakpointsEffect, nextLineEffect } from "./marks";
import { lineStart } from "./positions";
import { diagnostics, problems } from "./problems";
import { createState } from "./setup";

export const view = new EditorView();

export const activeFile = computed(() =>
  [...project.value.files, ...builtInFiles.value].find((file) => file.name === active.value),
);

const nextLine = computed(() => {
  const { at, standing } = inspection.value ?? {};
  const isStill = standing !== "moving" && standing !== "exited";
  return isStill && !isStale.value && at?.file === active.value ? at.line : undefined;
});

/** Those of the files that are out of view, which keep their cursors and what can be undone. */
const parked = new Map<string, EditorState>();
let shown: { opening: number; name: string; text: string } | undefined;

function tellProject(update: ViewUpdate): void {
  if (!shown || update.transactions.length === 0) return;
  const { name } = shown;
  if (update.docChanged) shown.text = update.state.doc.toString();
  const [text, lines] = [shown.text, breakpointLines(update.state)];
  if (!update.docChanged && lines.join() === breakpointLines(update.startState).join()) return;
  // After the update, since what follows from it dispatches again.
  queueMicrotask(() =>
    batch(() => {
      if (update.docChanged && shown?.name === name) setText(name, shown.text === text ? text : shown.text);
      setBreakpoints(name, lines);
    }),
  );
}

function show(name: string, text: string, when: number): void {
  const isSameFile = shown?.opening === when && shown.name === name;
  if (isSameFile && shown?.text === text) return;
  const isRenamed = shown?.text === text && !findFile(shown.name) && extensionOf(shown.name) === extensionOf(name);
  if (shown?.opening === when) parked.set(isRenamed ? name : shown.name, view.state);
  else parked.clear();
  const isBuiltIn = !project.peek().files.some((file) => file.name === name);
  let state = parked.get(name) ?? createState(name, text, isBuiltIn, EditorView.updateListener.of(tellProject));
  // Another tab, or a dropped file, has changed it.
  if (state.doc.toString() !== text)
    state = state.update({ changes: { from: 0, to: state.doc.length, insert: text } }).state;
  const lines = breakpoints.peek().flatMap((point) => (point.file === name ? point.line : []));
  shown = { opening: when, name, text };
  view.setState(state.update({ effects: breakpointsEffect(state.doc, lines) }).state);
  if (!isSameFile) view.dispatch({ effects: EditorView.scrollIntoView(state.selection.main.head, { y: "center" }) });
}

/** Gives the way to stop. */
export function keepEditorInStep(): () => void {
  let [drawn, visited]: [unknown, unknown] = [undefined, undefined];
  return effect(() => {
    const [file, when, result, all, line, goal] = [
      activeFile.value,
      opening.value,
      analysed.value,
      problems.value,
      nextLine.value,
      wanted.value,
    ];
    if (file?.text === undefined) return;
    const { name, text } = file;
    untracked(() => {
      show(name, text, when);
      const { doc } = view.state;
      const effects = [nextLineEffect(doc, line)];
      // Marks for older text stay where the edits have moved them.
      const isCurrent = result?.file === file;
      if (isCurrent && drawn !== result) effects.push(...analysisEffects(doc, (drawn = result)));
      view.dispatch({ effects }, isCurrent ? setDiagnostics(view.state, diagnostics(doc, name, all)) : {});
      if (goal?.file !== name || goal === visited) return;
      visited = goal;
      const anchor = lineStart(doc, goal.line);
      view.dispatch({
        selection: goal.takesFocus ? { anchor } : undefined,
        effects: EditorView.scrollIntoView(anchor, { y: "nearest", yMargin: 60 }),
      });
      if (goal.takesFocus) requestAnimationFrame(() => view.focus());
    });
  });
}
