// Hovers, completion and going to a definition, all answered by the assembler.

import {
  acceptCompletion,
  autocompletion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import { Prec, type Extension } from "@codemirror/state";
import { EditorView, activateHover, hoverTooltip, keymap, type Tooltip } from "@codemirror/view";
import { render } from "preact";
import { ask } from "../state/analysis";
import { reveal } from "../state/view";
import { Article } from "../ui/Article";
import { placeOf, rangeOf } from "./positions";

async function explain(view: EditorView, offset: number): Promise<Tooltip | null> {
  const text = view.state.doc;
  const found = await ask((analyst) => analyst.explain(...placeOf(text, offset)));
  if (!found) return null;
  const { from, to } = rangeOf(text, found.extent);
  const dom = Object.assign(document.createElement("div"), { className: "explanation" });
  render(
    found.articles.map((article) => <Article article={article} />),
    dom,
  );
  return { pos: from, end: to, create: () => ({ dom }) };
}

async function suggest({ state, pos, explicit }: CompletionContext): Promise<CompletionResult | null> {
  const found = await ask((analyst) => analyst.suggest(...placeOf(state.doc, pos)));
  if (!found) return null;
  const { from } = rangeOf(state.doc, found.extent);
  if (!explicit && pos - from < 2) return null;
  const options = found.items.map(([label, type, detail], rank) => ({
    label,
    type,
    detail,
    boost: -Math.min(rank / 10, 99),
  }));
  return { from, options, validFor: /^[\w.@?$%#]{2,}$/ };
}

function goToDefinition(view: EditorView, offset: number): boolean {
  const place = placeOf(view.state.doc, offset);
  void ask((analyst) => analyst.definition(...place)).then((line) => line && reveal(line, true));
  return true;
}

function explainAtCursor(view: EditorView): boolean {
  activateHover(view, view.state.selection.main.head, -1);
  return true;
}

export const help: Extension = [
  hoverTooltip(explain, { hideOnChange: true }),
  // Enter must end a line such as `ret`, and not turn it into `retf`.
  autocompletion({ override: [suggest], icons: false, defaultKeymap: false, filterStrict: true, interactionDelay: 0 }),
  Prec.high(
    keymap.of([
      { key: "Tab", run: acceptCompletion },
      { key: "F12", run: (view) => goToDefinition(view, view.state.selection.main.head), preventDefault: true },
      { key: "F1", run: explainAtCursor, preventDefault: true },
    ]),
  ),
  EditorView.domEventHandlers({
    mousedown(event, view) {
      const offset = event.ctrlKey || event.metaKey ? view.posAtCoords(event) : null;
      return offset !== null && goToDefinition(view, offset);
    },
  }),
];
