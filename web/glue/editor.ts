// CodeMirror, as the page's source pane needs it. Offsets here count UTF-16 units.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { type Diagnostic, diagnosticCount, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { openSearchPanel, search, searchKeymap } from "@codemirror/search";
import { Annotation, Compartment, EditorState, type Extension, RangeSet, StateEffect, StateField, type Transaction } from "@codemirror/state";
import { Decoration, EditorView, GutterMarker, gutter, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { StyleModule } from "style-mod";
import { ASSEMBLY, SHADING } from "./languages.ts";
import { directTyping } from "./typing.ts";

// CodeMirror would add a <style> element, which the content security policy forbids.
const styles = new CSSStyleSheet();
document.adoptedStyleSheets.push(styles);
StyleModule.mount = (_root, modules) => styles.replaceSync([modules].flat().map((module) => module.getRules()).join("\n"));

/** Marks a change that the page made, which it need not be told about. */
const byPage = Annotation.define<true>();
/** A lesson's edit changes the length by less, and keeps the place in the text. */
const SMALL_EDIT = 60;
const language = new Compartment();

/** A set of ranges that the page replaces as a whole, and that follows edits in between. */
function replaceable<Value extends Decoration | GutterMarker>() {
  const replace = StateEffect.define<RangeSet<Value>>();
  const field = StateField.define<RangeSet<Value>>({
    create: () => RangeSet.empty as RangeSet<Value>,
    update: (ranges, { effects, changes }) =>
      effects.reduce((kept, effect) => (effect.is(replace) ? effect.value : kept), ranges.map(changes)),
  });
  return { replace, field };
}

const related = replaceable<Decoration>();
const pressure = replaceable<GutterMarker>();
const RELATED = Decoration.mark({ class: "related" });

class PressureMarker extends GutterMarker {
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

function pairs(flat: Uint32Array): [number, number][] {
  return Array.from({ length: flat.length / 2 }, (_, index) => [flat[2 * index] ?? 0, flat[2 * index + 1] ?? 0]);
}

export class Editor {
  private readonly view: EditorView;
  private readonly extensions: Extension;
  /** The other files' states, so that each keeps its cursor and its undo history. */
  private readonly parked = new Map<string, EditorState>();
  private file = "";

  constructor(
    parent: Element,
    onEdit: (text: string) => void,
    onSelect: (from: number, to: number) => void,
    onHover: (lineStart: number | undefined, lineEnd: number | undefined) => void,
    /** Returns whether the page took the text for itself, as it does a link or a log. */
    onPaste: (text: string, replacesAll: boolean) => boolean,
  ) {
    // The page hears first, so that the compiler works while the editor draws.
    const dispatchTransactions = (transactions: readonly Transaction[], view: EditorView) => {
      const { doc, selection } = transactions.at(-1)?.state ?? view.state;
      const range = selection.main.empty ? doc.lineAt(selection.main.head) : selection.main;
      const byUser = transactions.filter((transaction) => !transaction.annotation(byPage));
      if (byUser.some((transaction) => transaction.docChanged)) onEdit(doc.toString());
      else if (byUser.some((transaction) => transaction.selection)) onSelect(range.from, range.to);
      view.update(transactions);
    };
    this.extensions = [
      [lineNumbers(), highlightActiveLine()],
      gutter({ class: "cm-pressure", markers: (view) => view.state.field(pressure.field) }),
      [history(), search({ top: true }), bracketMatching(), closeBrackets(), indentOnInput(), indentUnit.of("    "), directTyping],
      keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap, indentWithTab]),
      [related.field, pressure.field, EditorView.decorations.from(related.field), language.of(SHADING)],
      EditorView.contentAttributes.of({ "aria-label": "Shader source. Escape, then Tab, leaves the editor.", tabindex: "0" }),
      EditorView.domEventHandlers({
        mousemove: (event, view) => {
          const line = view.state.doc.lineAt(view.posAtCoords(event, false));
          onHover(line.from, line.to);
        },
        mouseleave: () => onHover(undefined, undefined),
        paste: (event, { state }) =>
          onPaste(event.clipboardData?.getData("text") ?? "", state.selection.main.to - state.selection.main.from === state.doc.length),
        // The page opens dropped files as sources of their own.
        drop: (event) => Boolean(event.dataTransfer?.files.length),
      }),
    ];
    this.view = new EditorView({ parent, extensions: this.extensions, dispatchTransactions });
  }

  show(file: string, text: string, isAssembly: boolean): void {
    if (file !== this.file) {
      this.parked.set(this.file, this.view.state);
      this.view.setState(this.parked.get(file) ?? EditorState.create({ doc: text, extensions: this.extensions }));
      this.file = file;
    }
    const { state } = this.view;
    if (state.doc.toString() !== text) {
      const isAnotherText = Math.abs(text.length - state.doc.length) > SMALL_EDIT;
      this.view.dispatch({ changes: { from: 0, to: state.doc.length, insert: text }, annotations: byPage.of(true) });
      if (isAnotherText) this.view.scrollDOM.scrollTo(0, 0);
    }
    const wanted = isAssembly ? ASSEMBLY : SHADING;
    if (language.get(state) !== wanted) this.view.dispatch({ effects: language.reconfigure(wanted) });
  }

  showDiagnostics(json: string): void {
    const diagnostics = (JSON.parse(json) as Diagnostic[]).map((diagnostic) => ({
      ...diagnostic,
      from: this.clamp(diagnostic.from),
      to: this.clamp(diagnostic.to),
    }));
    // Each dispatch costs a layout, so nothing is replaced by nothing, here or below.
    if (diagnostics.length + diagnosticCount(this.view.state) > 0) this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  /** Takes the start and the end of each range in turn. */
  showRelated(ranges: Uint32Array): void {
    const marks = pairs(ranges)
      .filter(([from, to]) => from < this.clamp(to))
      .map(([from, to]) => RELATED.range(from, this.clamp(to)));
    if (marks.length + this.view.state.field(related.field).size === 0) return;
    this.view.dispatch({ effects: related.replace.of(RangeSet.of(marks, true)) });
  }

  /** Takes a line number from 1 and its register count, for each line in turn. */
  showPressure(counts: Uint32Array): void {
    const { doc } = this.view.state;
    const markers = pairs(counts)
      .filter(([line]) => line <= doc.lines)
      .map(([line, registers]) => new PressureMarker(registers).range(doc.line(line).from));
    if (markers.length + this.view.state.field(pressure.field).size === 0) return;
    this.view.dispatch({ effects: pressure.replace.of(RangeSet.of<GutterMarker>(markers, true)) });
  }

  reveal(offset: number, moveCursor: boolean): void {
    const anchor = this.clamp(offset);
    this.view.dispatch({
      effects: EditorView.scrollIntoView(anchor, { y: "nearest", yMargin: 60 }),
      selection: moveCursor ? { anchor } : undefined,
      annotations: byPage.of(true),
    });
    if (moveCursor) this.view.focus();
  }

  find(): void {
    openSearchPanel(this.view);
  }

  destroy(): void {
    this.view.destroy();
  }

  private clamp(offset: number): number {
    return Math.min(offset, this.view.state.doc.length);
  }
}
