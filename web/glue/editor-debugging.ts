// What the debugger adds to the editor: its current line, a margin for breakpoints, and the value
// of the variable under the pointer.

import { type EditorState, MapMode, RangeSet, StateEffect, StateField } from "@codemirror/state";
import {
  closeHoverTooltips,
  Decoration,
  EditorView,
  gutter,
  GutterMarker,
  hoverTooltip,
  keymap,
  type Tooltip,
} from "@codemirror/view";
import { replaceable } from "./editor-marks.ts";
import { make } from "./elements.ts";

export interface Handlers {
  /** Takes a name with any members after it, and gives a `Description` if it is a variable's. */
  describe(offset: number, path: string): string | undefined;
  setBreakpoints(lines: Uint32Array): void;
}

/** There are no rows if the variable is not in scope. A row is `run_data::Variable`. */
interface Description {
  lane: number;
  rows: {
    path: string;
    type_name: string;
    value: string | null;
    fate: string | null;
    lanes: [string, string][];
  }[];
}

export const handlers = new WeakMap<EditorView, Handlers>();

const CURRENT_LINE = Decoration.line({ class: "current" });
const BREAKPOINT = new (class extends GutterMarker {
  override elementClass = "stops";
  // It stays with a line's code when Enter pushes that down, and outlasts an edit of that code.
  override startSide = 1;
  override endSide = 1;
  override mapMode = MapMode.TrackDel;
})();

const current = replaceable<Decoration>();
const breakpoints = replaceable<GutterMarker>();
const setOpen = StateEffect.define<boolean>();
/** Whether there is a debugger pane. */
const isOpen = StateField.define({
  create: () => false,
  update: (was, { effects }) => effects.find((effect) => effect.is(setOpen))?.value ?? was,
});

export function currentLineStart(state: EditorState): number | undefined {
  const marks = state.field(current.field).iter();
  return marks.value ? marks.from : undefined;
}

function breakpointLines(state: EditorState): Set<number> {
  const lines = new Set<number>();
  for (const marks = state.field(breakpoints.field).iter(); marks.value; marks.next()) {
    lines.add(state.doc.lineAt(marks.from).number);
  }
  return lines;
}

export function show(
  view: EditorView,
  open: boolean,
  line: number | undefined,
  lines: Uint32Array,
): void {
  const { state } = view;
  // Each dispatch costs a layout, and most edits are made with no debugger in sight.
  if (!open && !state.field(isOpen) && lines.length + breakpointLines(state).size === 0) return;
  const existing = (all: Iterable<number>) =>
    [...all].filter((at) => at >= 1 && at <= state.doc.lines).map((at) => state.doc.line(at));
  const marks = existing(line ? [line] : []).map(({ from }) => CURRENT_LINE.range(from));
  const stops = existing(lines).map(({ from }) => BREAKPOINT.range(from));
  view.dispatch({
    effects: [
      setOpen.of(open),
      current.replace.of(RangeSet.of(marks)),
      breakpoints.replace.of(RangeSet.of<GutterMarker>(stops, true)),
      // Its values were those of another moment.
      closeHoverTooltips,
    ],
  });
}

/** Call after an edit, which the breakpoints have followed. */
export function reportMovedBreakpoints(view: EditorView): void {
  handlers.get(view)?.setBreakpoints(Uint32Array.from(breakpointLines(view.state)));
}

function toggleBreakpoint(view: EditorView, offset: number): boolean {
  if (!view.state.field(isOpen)) return false;
  const lines = breakpointLines(view.state);
  const line = view.state.doc.lineAt(offset).number;
  if (!lines.delete(line)) lines.add(line);
  handlers.get(view)?.setBreakpoints(Uint32Array.from(lines));
  return true;
}

function drawValues({ lane, rows }: Description): HTMLElement {
  const drawn = rows.map(({ path, type_name, value, fate, lanes }) => {
    const heading = make(
      "div",
      "",
      make("b", "", path),
      make("small", "", type_name),
      make("code", value ? "" : "unset", value ?? "no value yet"),
      make("small", "", `in ${lanes.length > 1 ? `lane ${lane}` : "every lane"}`),
    );
    const row = make("div", "variable", heading, make("small", "fate", fate ?? ""));
    // An array or a structure has too many rows to show the lanes of each.
    if (rows.length === 1 && lanes.length > 1) {
      const runs = [["lane", "value"] as const, ...lanes];
      const cells = runs.flatMap(([run, held]) => [make("dt", "", run), make("dd", "", held)]);
      row.append(make("dl", "by-lane", ...cells));
    }
    return row;
  });
  const absent = "It has no value at this point: it is not in scope.";
  return make("div", "values", ...(rows.length > 0 ? drawn : [absent]));
}

function valuesAt(view: EditorView, offset: number): Tooltip | null {
  const word = view.state.wordAt(offset);
  if (!word || !view.state.field(isOpen)) return null;
  // The word may be a member, as in `light.colour`. One of a computed thing, as in `f(x).y`, leaves
  // a dot in front, and so names no variable.
  let start = word.from;
  while (start > 0 && /[\w.]/.test(view.state.sliceDoc(start - 1, start))) start--;
  const json = handlers.get(view)?.describe(start, view.state.sliceDoc(start, word.to));
  if (json === undefined) return null;
  const create = () => ({ dom: drawValues(JSON.parse(json) as Description) });
  return { pos: word.from, end: word.to, create };
}

export const extension = [
  [isOpen, current.field, breakpoints.field, EditorView.decorations.from(current.field)],
  EditorView.editorAttributes.from(isOpen, (open) => ({ class: open ? "debugged" : "" })),
  gutter({
    class: "cm-breakpoints",
    markers: (view) => view.state.field(breakpoints.field),
    renderEmptyElements: true,
    domEventHandlers: { click: (view, line) => toggleBreakpoint(view, line.from) },
  }),
  keymap.of([{ key: "F9", run: (view) => toggleBreakpoint(view, view.state.selection.main.head) }]),
  hoverTooltip(valuesAt, { hideOnChange: true }),
];
