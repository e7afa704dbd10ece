// What the user sees if the page's own wasm dies. Nothing in it can be trusted afterwards, so this
// needs none of it.

import { EditorView } from "@codemirror/view";
import { sourcesOf } from "./storage/draft.ts";
import * as session from "./storage/session.ts";

function element(tag: string, textContent: string): HTMLElement {
  return Object.assign(document.createElement(tag), { textContent });
}

function reload(): void {
  session.saveNow();
  location.reload();
}

/** In case the arrangement of the panes is what the page cannot stand. */
function reloadWithDefaultView(): void {
  session.keepView("{}");
  reload();
}

/** The sources by name, and the editor's text if the page died before it took that in. */
function texts(): [string, string][] {
  const kept = sourcesOf(session.current()?.present.work);
  const typed = EditorView.findFromDOM(document.body)?.state.doc.toString();
  const isKept = typed === undefined || kept.some(([, text]) => text === typed);
  return isKept ? kept : [["In the editor", typed], ...kept];
}

export function showCrash(failure: string): void {
  if (document.querySelector(".crash")) return;
  session.saveNow();
  const dialog = Object.assign(document.createElement("dialog"), { className: "crash prose" });
  // Escape would close it.
  dialog.addEventListener("close", () => dialog.showModal());
  dialog.setAttribute("role", "alertdialog");
  dialog.append(
    element("h3", "The page has crashed"),
    element("p", "Your work is kept, and a reload brings it back. This is a bug in Shaderscope:"),
    element("pre", failure),
    Object.assign(element("button", "Reload"), { className: "primary", onclick: reload }),
    Object.assign(element("button", "Reload with the default panes"), {
      onclick: reloadWithDefaultView,
    }),
  );
  for (const [name, text] of texts()) {
    const field = Object.assign(element("textarea", text), { readOnly: true, ariaLabel: name });
    dialog.append(element("h4", name), field);
  }
  document.body.append(dialog);
  document.body.dataset.state = "error";
  // Being modal, it keeps the user from typing into an editor that no longer saves.
  dialog.showModal();
}

// Running out of memory or of stack is no panic, and has no hook.
window.addEventListener("error", ({ error }) => {
  if (error instanceof WebAssembly.RuntimeError) showCrash(error.message);
});
