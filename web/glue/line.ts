// Draws a listing's line. A keystroke redraws every line in view, and changing the nodes that are
// there costs the browser half of what new ones would.

/** A token and the plain text after it. */
interface Slot {
  token: HTMLElement;
  own: Text;
  after: Text;
}

interface Drawn {
  start: Text;
  slots: Slot[];
  pieces: string[];
}

const PIECES_PER_TOKEN = 3;

const drawn = new WeakMap<Element, Drawn>();

function begin(line: Element): Drawn {
  const state = { start: new Text(), slots: [], pieces: [] };
  line.replaceChildren(state.start);
  drawn.set(line, state);
  return state;
}

function appendSlot(line: Element, index: number): Slot {
  const slot = { token: document.createElement("span"), own: new Text(), after: new Text() };
  slot.token.dataset.token = String(index);
  slot.token.append(slot.own);
  line.append(slot.token, slot.after);
  return slot;
}

/**
 * `joined` has the plain text at the start, then for each token its class, its text and the text
 * after it; NULs part them.
 */
export function drawLine(line: Element, joined: string): void {
  const state = drawn.get(line) ?? begin(line);
  const pieces = joined.split("\0");
  const ifChanged = (index: number, write: (piece: string) => void) => {
    const piece = pieces[index] ?? "";
    if (piece !== (state.pieces[index] ?? "")) write(piece);
  };
  ifChanged(0, (text) => (state.start.data = text));

  const tokenCount = (pieces.length - 1) / PIECES_PER_TOKEN;
  for (const spare of state.slots.splice(tokenCount)) {
    spare.token.remove();
    spare.after.remove();
  }
  for (let index = 0; index < tokenCount; index++) {
    const slot = (state.slots[index] ??= appendSlot(line, index));
    const first = 1 + PIECES_PER_TOKEN * index;
    ifChanged(first, (name) => (slot.token.className = name));
    ifChanged(first + 1, (text) => (slot.own.data = text));
    ifChanged(first + 2, (text) => (slot.after.data = text));
  }
  state.pieces = pieces;
}
