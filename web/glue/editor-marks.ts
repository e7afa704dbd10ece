// What the page draws into the editor: the selection, the text related to a listing's line, and
// register counts.

import { RangeSet, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, GutterMarker, gutter } from "@codemirror/view";

/** A set of ranges that the page replaces as a whole, and that follows edits in between. */
export function replaceable<Value extends Decoration | GutterMarker>() {
  const replace = StateEffect.define<RangeSet<Value>>();
  const field = StateField.define<RangeSet<Value>>({
    create: () => RangeSet.empty as RangeSet<Value>,
    update(ranges, { effects, changes }) {
      let result = ranges.map(changes);
      for (const effect of effects) {
        if (effect.is(replace)) result = effect.value;
      }
      return result;
    },
  });
  return { replace, field };
}

export const related = replaceable<Decoration>();
/** Unlike the browser's own selection, this one shows while the editor lacks the focus. */
export const selected = replaceable<Decoration>();
export const pressure = replaceable<GutterMarker>();

export const RELATED = Decoration.mark({ class: "related" });
export const SELECTED_LINE = Decoration.line({ class: "selected" });

export class PressureMarker extends GutterMarker {
  constructor(private readonly registers: number) {
    super();
  }

  override eq(other: PressureMarker): boolean {
    return other.registers === this.registers;
  }

  override toDOM(): Node {
    const marker = document.createElement("span");
    marker.textContent = String(this.registers);
    marker.title = `Up to ${this.registers} vector registers are live in this line's code`;
    return marker;
  }
}

export const marks = [
  gutter({ class: "cm-pressure", markers: (view) => view.state.field(pressure.field) }),
  [related.field, selected.field, pressure.field],
  [EditorView.decorations.from(related.field), EditorView.decorations.from(selected.field)],
];
