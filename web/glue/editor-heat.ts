// The profile in the editor: each line's heat in the margin, and marks on the lines of findings.

import { type Range, RangeSet } from "@codemirror/state";
import { Decoration, EditorView, GutterMarker, gutter } from "@codemirror/view";
import { replaceable } from "./editor-marks.ts";

interface LineNote {
  /** A place among the sources, and a line from 1. */
  file: number;
  line: number;
  title: string;
  /** Its heat is from 0 to 1. A finding has none. */
  figure?: [text: string, heat: number];
}

class NoteMarker extends GutterMarker {
  constructor(private readonly note: LineNote) {
    super();
  }

  override eq(other: NoteMarker): boolean {
    return other.note === this.note;
  }

  override toDOM(): Node {
    const { title, figure } = this.note;
    const [text, heat] = figure ?? ["!", 0];
    const marker = document.createElement("span");
    marker.textContent = text;
    marker.title = title;
    marker.className = figure ? "heat" : "defect";
    marker.style.setProperty("--heat", String(heat));
    return marker;
  }
}

const markers = replaceable<GutterMarker>();
const faultyLines = replaceable<Decoration>();

export const extension = [
  gutter({ class: "cm-heat", markers: (view) => view.state.field(markers.field) }),
  [markers.field, faultyLines.field, EditorView.decorations.from(faultyLines.field)],
];

/** By the key of a profile pane. The one that has changed last is shown. */
const published = new Map<number, LineNote[]>();
/** Which file each editor has open. */
const editors = new Map<EditorView, number>();

function draw(view: EditorView, file: number): void {
  const { doc } = view.state;
  const inMargin: Range<GutterMarker>[] = [];
  const inText: Range<Decoration>[] = [];
  for (const note of [...published.values()].at(-1) ?? []) {
    if (note.file !== file || note.line > doc.lines) continue;
    const start = doc.line(note.line).from;
    inMargin.push(new NoteMarker(note).range(start));
    if (!note.figure) inText.push(Decoration.line({ class: "faulty" }).range(start));
  }
  // Each dispatch costs a layout, so nothing is replaced by nothing.
  if (inMargin.length + view.state.field(markers.field).size === 0) return;
  view.dispatch({
    effects: [
      markers.replace.of(RangeSet.of(inMargin, true)),
      faultyLines.replace.of(RangeSet.of(inText, true)),
    ],
  });
}

export function follow(view: EditorView, file: number): void {
  editors.set(view, file);
  draw(view, file);
}

export function forget(view: EditorView): void {
  editors.delete(view);
}

/** Replaces the notes of one profile pane. */
export function showHeat(pane: number, json: string): void {
  const notes = JSON.parse(json) as LineNote[];
  published.delete(pane);
  if (notes.length > 0) published.set(pane, notes);
  for (const [view, file] of editors) draw(view, file);
}
