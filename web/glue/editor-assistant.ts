// Completion, hover and go to definition. A worker answers, with the crate `assist`.

import {
  acceptCompletion,
  autocompletion,
  type CompletionContext,
  type CompletionResult,
  completionStatus,
  selectedCompletionIndex,
  setSelectedCompletion,
} from "@codemirror/autocomplete";
import { Prec } from "@codemirror/state";
import { EditorView, hoverTooltip, keymap, type Tooltip } from "@codemirror/view";
import { make } from "./elements.ts";

/** `Topic` in web/model/src/assistance.rs has the same. */
type Topic = "completions" | "meaning" | "definition";

/** `reply` gets a list of `Meaning`s as JSON. The page itself goes to a definition. */
export type Enquire = (topic: Topic, offset: number, reply: (json: string) => void) => void;

interface Meaning {
  name: string;
  forms: string[];
  comment: string;
  is_own: boolean;
}

const MOST_FORMS = 8;
/** After fewer, a list would only be in the way. */
const FEWEST_LETTERS = 2;

export const enquirers = new WeakMap<EditorView, Enquire>();

function enquire(view: EditorView, topic: Topic, offset: number): Promise<Meaning[]> {
  return new Promise((resolve) => {
    enquirers.get(view)?.(topic, offset, (json) => resolve(JSON.parse(json) as Meaning[]));
  });
}

async function complete(context: CompletionContext): Promise<CompletionResult | null> {
  const word = context.matchBefore(/\w*/);
  if (!word || !context.view || /^\d/.test(word.text)) return null;
  const isMember = context.matchBefore(/[\w\])]\.\w*/) !== null;
  if (!isMember && !context.explicit && word.text.length < FEWEST_LETTERS) return null;

  const meanings = await enquire(context.view, "completions", context.pos);
  const options = meanings.map(({ name, forms, is_own }) => ({
    label: name,
    detail: forms[0],
    boost: is_own ? 1 : 0,
  }));
  return { from: word.from, options, validFor: /^\w+$/ };
}

function draw({ forms, comment, is_own }: Meaning): HTMLElement {
  const card = make("div", "meaning");
  card.append(...forms.slice(0, MOST_FORMS).map((form) => make("code", "", form)));
  if (comment) card.append(make("p", "", comment));
  if (forms.length > MOST_FORMS)
    card.append(make("small", "", `and ${forms.length - MOST_FORMS} more`));
  else if (is_own) card.append(make("small", "", "F12 or Ctrl+click goes there"));
  return card;
}

async function describe(view: EditorView, offset: number): Promise<Tooltip | null> {
  const word = view.state.wordAt(offset);
  if (!word) return null;
  const [meaning] = await enquire(view, "meaning", word.from);
  if (!meaning?.forms.length) return null;
  return { pos: word.from, end: word.to, above: true, create: () => ({ dom: draw(meaning) }) };
}

function goToDefinition(view: EditorView, offset: number): boolean {
  void enquire(view, "definition", offset);
  return true;
}

/** Nothing is selected at first, so that Enter still ends the line. Tab takes the best match. */
function acceptWithTab(view: EditorView): boolean {
  if (completionStatus(view.state) !== "active") return false;
  if (selectedCompletionIndex(view.state) === null) {
    view.dispatch({ effects: setSelectedCompletion(0) });
  }
  return acceptCompletion(view);
}

export const extension = [
  autocompletion({ override: [complete], selectOnOpen: false, icons: false, interactionDelay: 0 }),
  hoverTooltip(describe, { hideOnChange: true }),
  Prec.high(
    keymap.of([
      { key: "Tab", run: acceptWithTab },
      { key: "F12", run: (view) => goToDefinition(view, view.state.selection.main.head) },
    ]),
  ),
  EditorView.domEventHandlers({
    mousedown: (event, view) => {
      const isWanted = event.button === 0 && (event.ctrlKey || event.metaKey);
      return isWanted && goToDefinition(view, view.posAtCoords(event, false));
    },
  }),
];
