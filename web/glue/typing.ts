// Puts typed text into the editor's state at once. Left alone, CodeMirror lets the browser insert
// it and reads it back, so the compiler would start some milliseconds later.

import { EditorView } from "@codemirror/view";

function insert(view: EditorView, text: string): void {
  const { from, to } = view.state.selection.main;
  const plain = () =>
    view.state.update(view.state.replaceSelection(text), {
      userEvent: "input.type",
      scrollIntoView: true,
    });
  // Such as the one that closes brackets.
  const handlers = view.state.facet(EditorView.inputHandler);
  const isHandled = handlers.some((handler) => handler(view, from, to, text, plain));
  if (!isHandled) view.dispatch(plain());
}

let heldKey: string | undefined;

export const directTyping = [
  EditorView.domEventObservers({
    keydown({ key }) {
      heldKey = key;
    },
    keyup() {
      heldKey = undefined;
    },
  }),
  EditorView.domEventHandlers({
    beforeinput: ({ inputType, data }, view) => {
      if (inputType !== "insertText" || data === null) return false;
      // Text that no key gave, such as an accent picked from a list, may replace what only the
      // browser knows. The browser's menus offer Undo only once it has made an edit of its own.
      const isPlainKey =
        data === heldKey && !view.composing && document.queryCommandEnabled("undo");
      // Over a selection, Chromium would keep the colour with an inline style, which the policy
      // forbids.
      const isOurs = isPlainKey || !view.state.selection.main.empty;
      if (isOurs) insert(view, data);
      return isOurs;
    },
  }),
];
