// Draws a listing's line. A keystroke redraws every line in view, and changing the nodes that are there costs the
// browser half of what new ones would.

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

/** `joined` has the plain text at the start, then for each token its class, its text and the text after it; NULs part them. */
export function drawLine(line: Element, joined: string): void {
  const state = drawn.get(line) ?? begin(line);
  const [old, pieces] = [state.pieces, joined.split("\0")];
  const changed = (at: number) => (pieces[at] === (old[at] ?? "") ? undefined : pieces[at]);
  const write = (node: Text, text: string | undefined) => text !== undefined && (node.data = text);
  const count = (pieces.length - 1) / 3;
  write(state.start, changed(0));
  for (const { token, after } of state.slots.splice(count)) [token, after].forEach((node) => node.remove());
  for (let index = 0; index < count; index++) {
    const [slot, name] = [(state.slots[index] ??= appendSlot(line, index)), changed(3 * index + 1)];
    if (name !== undefined) slot.token.className = name;
    write(slot.own, changed(3 * index + 2));
    write(slot.after, changed(3 * index + 3));
  }
  state.pieces = pieces;
}
