// What is laid over the text: colours, the line that runs next, and the margins.

import {
  RangeSet,
  StateEffect,
  StateField,
  type EditorState,
  type Extension,
  type RangeValue,
  type Text,
} from "@codemirror/state";
import { Decoration, EditorView, GutterMarker, gutter, keymap, lineNumbers, type BlockInfo } from "@codemirror/view";
import type { Analysed } from "../engine/thread";
import { lineStart, offsetOf } from "./positions";

/** Ranges that move with edits until they are replaced. */
class Layer<T extends RangeValue> {
  readonly replace = StateEffect.define<RangeSet<T>>();
  readonly field = StateField.define<RangeSet<T>>({
    create: () => RangeSet.empty as RangeSet<T>,
    update: (ranges, { effects, changes }) =>
      effects.findLast((effect) => effect.is(this.replace))?.value ?? ranges.map(changes),
  });
}

class Label extends GutterMarker {
  constructor(private readonly text: string) {
    super();
  }

  override eq(other: Label): boolean {
    return other.text === this.text;
  }

  override toDOM(): Node {
    return document.createTextNode(this.text);
  }
}

const DOT = new Label("●");
const NEXT = Decoration.line({ class: "cm-next" });

const colours = new Layer<Decoration>();
const next = new Layer<Decoration>();
const listing = new Layer<GutterMarker>();
const breakpoints = new Layer<GutterMarker>();

export function analysisEffects(text: Text, analysed: Analysed): StateEffect<unknown>[] {
  const marks = analysed.roles.map((role) => Decoration.mark({ class: `role-${role}` }));
  const numbers = new Uint32Array(analysed.colours.buffer);
  const ranges = [];
  for (let at = 0; at < numbers.length; at += 4) {
    const [line = 0, column = 0, length = 0, role = 0] = numbers.subarray(at, at + 4);
    const from = offsetOf(text, line, column);
    const [to, mark] = [Math.min(from + length, text.length), marks[role]];
    if (mark && to > from) ranges.push(mark.range(from, to));
  }
  const labels = analysed.listing.map(([line, label]) => new Label(label).range(offsetOf(text, line, 0)));
  return [colours.replace.of(Decoration.set(ranges, true)), listing.replace.of(RangeSet.of(labels, true))];
}

export function nextLineEffect(text: Text, line: number | undefined): StateEffect<unknown> {
  return next.replace.of(line === undefined ? Decoration.none : Decoration.set(NEXT.range(lineStart(text, line))));
}

export function breakpointsEffect(text: Text, lines: number[]): StateEffect<unknown> {
  return breakpoints.replace.of(
    RangeSet.of(
      lines.map((line) => DOT.range(lineStart(text, line))),
      true,
    ),
  );
}

export function breakpointLines(state: EditorState): number[] {
  const lines = new Set<number>();
  state.field(breakpoints.field).between(0, state.doc.length, (from) => void lines.add(state.doc.lineAt(from).number));
  return [...lines].sort((one, other) => one - other);
}

function toggleBreakpoint(view: EditorView, offset: number): boolean {
  const [line, lines] = [view.state.doc.lineAt(offset).number, breakpointLines(view.state)];
  const toggled = lines.includes(line) ? lines.filter((other) => other !== line) : [...lines, line];
  view.dispatch({ effects: breakpointsEffect(view.state.doc, toggled) });
  return true;
}

const toggling = { click: (view: EditorView, block: BlockInfo): boolean => toggleBreakpoint(view, block.from) };

export const marks: Extension = [
  [colours, next, listing, breakpoints].map((layer) => layer.field),
  EditorView.decorations.from(colours.field),
  EditorView.decorations.from(next.field),
  gutter({
    class: "cm-breakpoints",
    markers: (view) => view.state.field(breakpoints.field),
    renderEmptyElements: true,
    domEventHandlers: toggling,
  }),
  lineNumbers({ domEventHandlers: toggling }),
  gutter({ class: "cm-listing", markers: (view) => view.state.field(listing.field) }),
  keymap.of([{ key: "Mod-b", run: (view) => toggleBreakpoint(view, view.state.selection.main.head) }]),
];
