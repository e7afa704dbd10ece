// CodeMirror, as the page's source pane needs it. Offsets here count UTF-16 units.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import {
  defaultKeymap,
  history,
  historyKeymap,
  indentWithTab,
  isolateHistory,
} from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { type Diagnostic, diagnosticCount, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { openSearchPanel, search, searchKeymap } from "@codemirror/search";
import {
  Annotation,
  Compartment,
  EditorState,
  RangeSet,
  type Transaction,
} from "@codemirror/state";
import {
  EditorView,
  type GutterMarker,
  highlightActiveLine,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { StyleModule } from "style-mod";
import * as assistant from "./editor-assistant.ts";
import * as debugging from "./editor-debugging.ts";
import * as heat from "./editor-heat.ts";
import {
  marks,
  pressure,
  PressureMarker,
  RELATED,
  related,
  selected,
  SELECTED_LINE,
} from "./editor-marks.ts";
import { colouring, type Grammar, SHADING } from "./languages.ts";
import { changedRange } from "./text.ts";
import { directTyping } from "./typing.ts";

// CodeMirror would add a <style> element, which the content security policy forbids.
const styles = new CSSStyleSheet();
document.adoptedStyleSheets.push(styles);
StyleModule.mount = (_root, modules) => {
  const rules = [modules].flat().map((module) => module.getRules());
  styles.replaceSync(rules.join("\n"));
};

/** Marks a change that the page made, which it need not be told about. */
const byPage = Annotation.define<true>();
const language = new Compartment();

/**
 * By the page's key for a file of a workspace: its cursor and its undo history, which outlive any
 * pane.
 */
const states = new Map<string, EditorState>();
const MOST_STATES = 300;

/** web/page/src/panes/source.rs has the same. */
type EditKind = "keystroke" | "other" | "replacement";

interface Handlers {
  hover(lineStart: number | undefined, lineEnd: number | undefined): void;
  /** Returns whether the page took the text for itself, as it does a link or a log. */
  paste(text: string): boolean;
}

/** A state may move from one pane's view to another's, so it cannot hold the handlers of either. */
const handlers = new WeakMap<EditorView, Handlers>();

const extensions = [
  [
    debugging.extension,
    lineNumbers(),
    highlightActiveLine(),
    marks,
    heat.extension,
    language.of(SHADING),
  ],
  [
    history(),
    search({ top: true }),
    bracketMatching(),
    closeBrackets(),
    indentOnInput(),
    indentUnit.of("    "),
    directTyping,
    assistant.extension,
  ],
  keymap.of([
    ...closeBracketsKeymap,
    ...defaultKeymap,
    ...historyKeymap,
    ...searchKeymap,
    ...lintKeymap,
    indentWithTab,
  ]),
  EditorView.contentAttributes.of({
    "aria-label": "Shader source. Escape, then Tab, leaves the editor.",
    tabindex: "0",
  }),
  EditorView.domEventHandlers({
    mousemove: (event, view) => {
      const line = view.state.doc.lineAt(view.posAtCoords(event, false));
      handlers.get(view)?.hover(line.from, line.to);
    },
    mouseleave: (_, view) => handlers.get(view)?.hover(undefined, undefined),
    paste: (event, view) => handlers.get(view)?.paste(event.clipboardData?.getData("text") ?? ""),
    // The page opens dropped files as sources of their own.
    drop: (event) => Boolean(event.dataTransfer?.files.length),
  }),
];

function kindOf(transaction: Transaction): EditKind {
  const { doc, selection } = transaction.startState;
  let inserted = "";
  transaction.changes.iterChanges((_from, _to, _newFrom, _newTo, text) => {
    inserted += text.toString();
  });
  const isInput = transaction.isUserEvent("input");
  // One key may give a pair of brackets, or a line break with its indentation.
  const isShort = inserted.trim().length <= 2;
  const wasAllSelected = selection.main.to - selection.main.from === doc.length;
  if (isInput && !isShort && wasAllSelected) return "replacement";
  return isShort && (isInput || transaction.isUserEvent("delete")) ? "keystroke" : "other";
}

/** A flat array is what crosses from wasm most cheaply. */
function pairs(flat: Uint32Array): [number, number][] {
  return Array.from({ length: flat.length / 2 }, (_, index) => [
    flat[2 * index] ?? 0,
    flat[2 * index + 1] ?? 0,
  ]);
}

export class Editor {
  private readonly view: EditorView;
  private file = "";
  private grammar: Grammar = "shading";

  constructor(
    parent: Element,
    onEdit: (text: string, kind: EditKind) => void,
    onSelect: (from: number, to: number) => void,
    hover: Handlers["hover"],
    paste: Handlers["paste"],
  ) {
    // The page hears first, so that the compiler works while the editor draws.
    const dispatchTransactions = (transactions: readonly Transaction[], view: EditorView) => {
      const { doc, selection } = transactions.at(-1)?.state ?? view.state;
      // A bare cursor selects its whole line.
      const range = selection.main.empty ? doc.lineAt(selection.main.head) : selection.main;
      const byUser = transactions.filter((transaction) => !transaction.annotation(byPage));
      const edit = byUser.find((transaction) => transaction.docChanged);
      try {
        if (edit) onEdit(doc.toString(), kindOf(edit));
        else if (byUser.some((transaction) => transaction.selection))
          onSelect(range.from, range.to);
      } finally {
        // Even if the page has just crashed, the text must not lose this change.
        view.update(transactions);
        states.set(this.file, view.state);
      }
      if (edit) debugging.reportMovedBreakpoints(view);
    };
    this.view = new EditorView({ parent, extensions, dispatchTransactions });
    handlers.set(this.view, { hover, paste });
  }

  /**
   * Turns to the file with this key and this place among the sources, and brings its text and its
   * colouring up to date.
   */
  show(file: string, index: number, text: string, grammar: Grammar): void {
    if (file !== this.file) {
      this.file = file;
      this.view.setState(states.get(file) ?? EditorState.create({ doc: text, extensions }));
      states.set(file, this.view.state);
      this.scrollTo(this.view.state.selection.main.head);
      const [oldest] = states.keys();
      if (oldest !== undefined && states.size > MOST_STATES) states.delete(oldest);
    }
    const { state } = this.view;
    const shown = state.doc.toString();
    if (shown !== text) {
      const { from, to, end } = changedRange(shown, text);
      const annotations = [byPage.of(true), isolateHistory.of("full")];
      this.view.dispatch({ changes: { from, to, insert: text.slice(from, end) }, annotations });
    }
    this.grammar = grammar;
    this.colour();
    heat.follow(this.view, index);
  }

  /**
   * Takes the start and the end, or nothing. One that the user did not make here is scrolled into
   * view.
   */
  showSelection(range: Uint32Array): void {
    const { doc, selection } = this.view.state;
    const [from, to] = pairs(range)[0]?.map((offset) => this.clamp(offset)) ?? [];
    if (from === undefined || to === undefined) {
      const hasMarks = this.view.state.field(selected.field).size > 0;
      if (hasMarks) this.view.dispatch({ effects: selected.replace.of(RangeSet.of([])) });
      return;
    }
    const lines = [];
    const last = doc.lineAt(Math.max(from, to - 1)).number;
    for (let line = doc.lineAt(from).number; line <= last; line++) {
      lines.push(SELECTED_LINE.range(doc.line(line).from));
    }
    this.view.dispatch({ effects: selected.replace.of(RangeSet.of(lines)) });
    if (selection.main.head < from || selection.main.head > to) {
      this.view.dispatch({ selection: { anchor: from }, annotations: byPage.of(true) });
      this.scrollTo(from);
    }
  }

  /** Puts text in place of the selection, as a paste that the page had to look at first. */
  paste(text: string): void {
    this.view.dispatch(this.view.state.replaceSelection(text), {
      userEvent: "input.paste",
      scrollIntoView: true,
    });
  }

  showDiagnostics(json: string): void {
    const diagnostics = (JSON.parse(json) as Diagnostic[]).map((diagnostic) => ({
      ...diagnostic,
      from: this.clamp(diagnostic.from),
      to: this.clamp(diagnostic.to),
    }));
    // Each dispatch costs a layout, so nothing is replaced by nothing, here or below.
    if (diagnostics.length + diagnosticCount(this.view.state) === 0) return;
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  /** Takes the start and the end of each range in turn. */
  showRelated(ranges: Uint32Array): void {
    const spans = pairs(ranges)
      .filter(([from, to]) => from < this.clamp(to))
      .map(([from, to]) => RELATED.range(from, this.clamp(to)));
    if (spans.length + this.view.state.field(related.field).size === 0) return;
    this.view.dispatch({ effects: related.replace.of(RangeSet.of(spans, true)) });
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

  connectAssistant(enquire: assistant.Enquire): void {
    assistant.enquirers.set(this.view, enquire);
  }

  connectDebugger(
    describe: debugging.Handlers["describe"],
    setBreakpoints: debugging.Handlers["setBreakpoints"],
  ): void {
    debugging.handlers.set(this.view, { describe, setBreakpoints });
  }

  /** Takes line numbers from 1. */
  showDebugging(isOpen: boolean, line: number | undefined, breakpoints: Uint32Array): void {
    debugging.show(this.view, isOpen, line, breakpoints);
  }

  revealCurrentLine(): void {
    // By the next frame the editor has turned to the line's file, and marked it.
    requestAnimationFrame(() => {
      const start = debugging.currentLineStart(this.view.state);
      if (start !== undefined) this.scrollTo(start);
    });
  }

  reveal(offset: number, moveCursor: boolean): void {
    const anchor = this.clamp(offset);
    if (!moveCursor) return this.scrollTo(anchor);
    const effects = EditorView.scrollIntoView(anchor, { y: "nearest", yMargin: 60 });
    this.view.dispatch({ effects, selection: { anchor }, annotations: byPage.of(true) });
    this.view.focus();
  }

  /**
   * Scrolls the editor alone. CodeMirror would also scroll the page, which on a phone takes the
   * user from their pane.
   */
  private scrollTo(offset: number): void {
    this.view.requestMeasure({
      key: this,
      read: (view) => {
        const { top, bottom } = view.lineBlockAt(this.clamp(offset));
        const { scrollTop, clientHeight } = view.scrollDOM;
        const isInView = top >= scrollTop && bottom <= scrollTop + clientHeight;
        return isInView ? undefined : top - clientHeight / 3;
      },
      write: (top, view) => {
        if (top !== undefined) view.scrollDOM.scrollTo({ top });
      },
    });
  }

  find(): void {
    openSearchPanel(this.view);
  }

  destroy(): void {
    heat.forget(this.view);
    this.view.destroy();
  }

  private colour(): void {
    const wanted = colouring(this.grammar, () => this.colour());
    if (language.get(this.view.state) !== wanted)
      this.view.dispatch({ effects: language.reconfigure(wanted) });
  }

  private clamp(offset: number): number {
    return Math.min(offset, this.view.state.doc.length);
  }
}
