// A file's state in CodeMirror.

import {
  acceptCompletion,
  closeCompletion,
  completionStatus,
  moveCompletionSelection,
  selectedCompletionIndex,
  startCompletion,
} from "@codemirror/autocomplete";
import {
  defaultKeymap,
  history,
  historyKeymap,
  indentLess,
  indentMore,
  insertNewlineKeepIndent,
} from "@codemirror/commands";
import { StreamLanguage, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { lintKeymap } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState, countColumn, type Extension } from "@codemirror/state";
import {
  EditorView,
  drawSelection,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  tooltips,
  type KeyBinding,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { help } from "./help";
import { marks } from "./marks";

const TAB_STOP = 4;

/** Assembly is set in columns, so Tab goes to the next one and does not indent the line. */
function tab(view: EditorView): boolean {
  const { state } = view;
  const { empty, head } = state.selection.main;
  if (!empty || state.readOnly) return indentMore(view);
  const column = countColumn(state.sliceDoc(state.doc.lineAt(head).from, head), state.tabSize);
  view.dispatch(state.replaceSelection(" ".repeat(TAB_STOP - (column % TAB_STOP))));
  return true;
}

/** Enter takes a completion only once the arrows have chosen one. */
function enter(view: EditorView): boolean {
  const hasChosen = completionStatus(view.state) === "active" && (selectedCompletionIndex(view.state) ?? 0) > 0;
  return hasChosen ? acceptCompletion(view) : insertNewlineKeepIndent(view);
}

const KEYS: KeyBinding[] = [
  { key: "Ctrl-Space", run: startCompletion },
  { key: "Escape", run: closeCompletion },
  { key: "ArrowDown", run: moveCompletionSelection(true) },
  { key: "ArrowUp", run: moveCompletionSelection(false) },
  { key: "Enter", run: enter },
  { key: "Tab", run: tab, shift: indentLess },
  // These two are the run's.
  ...[...defaultKeymap, ...lintKeymap].filter(({ key }) => key !== "Mod-Enter" && key !== "F8"),
  ...historyKeymap,
  ...searchKeymap,
];

export function createState(name: string, text: string, isReadOnly: boolean, own: Extension): EditorState {
  const language = /\.toml$/i.test(name)
    ? [StreamLanguage.define(toml), syntaxHighlighting(classHighlighter)]
    : [help, EditorState.languageData.of(() => [{ commentTokens: { line: ";" } }])];
  const extensions = [
    marks,
    language,
    history(),
    search({ top: true }),
    drawSelection(),
    highlightActiveLine(),
    highlightActiveLineGutter(),
    highlightSpecialChars(),
    tooltips({ tooltipSpace: (view) => view.dom.getBoundingClientRect() }),
    keymap.of(KEYS),
    indentUnit.of(" ".repeat(TAB_STOP)),
    EditorState.tabSize.of(8),
    EditorState.readOnly.of(isReadOnly),
    EditorView.contentAttributes.of({ "aria-label": "Editor. Escape and then Tab leaves it.", tabindex: "0" }),
    own,
  ];
  return EditorState.create({ doc: text, extensions });
}
