// Takes over what the first release stored: whole workspaces as JSON, in localStorage by name and
// in sessionStorage by history entry.

import type { Draft, Entry } from "./database.ts";
import { create, sourcesOf } from "./draft.ts";

const NAMED = "shaderscope:saved:";
const OF_HISTORY_ENTRY = /^shaderscope:(own|visit):/;
/** What that release opened at the bare address. */
const DRAFT = "My draft";

interface Stored {
  view?: unknown;
  log?: unknown;
  inputs?: { time?: number };
}

/** `undefined` for a key that holds no workspace of that release. */
export function migrate(key: string, json: string): Draft | undefined {
  const name = key.startsWith(NAMED) ? key.slice(NAMED.length) : undefined;
  if (name === undefined && !OF_HISTORY_ENTRY.test(key)) return undefined;
  const { view, log, ...work } = JSON.parse(json) as Stored;
  const summary = sourcesOf(json)
    .map(([name]) => name)
    .join(", ");
  // Two tabs that migrate at once must make one workspace, and a key that an old tab writes again
  // must make another.
  const stamp = { writer: "release 1", count: 0 };
  const known: Partial<Entry> =
    name === undefined
      ? { id: key, isListed: false, isFromLink: key.includes(":visit:") }
      : { id: `${key} ${checksum(json)}`, edited: name === DRAFT ? Date.now() : undefined };
  // The preview's time is now kept with the view.
  const inputs = { time: work.inputs?.time };
  const parts = {
    work: JSON.stringify(work),
    view: JSON.stringify({ view, inputs }),
    log: log ? JSON.stringify({ log }) : undefined,
  };
  const draft = create({ name: name ?? summary, summary, stamp, ...known }, parts);
  return { ...draft, base: stamp };
}

function checksum(text: string): number {
  let sum = 0;
  for (let index = 0; index < text.length; index++)
    sum = (Math.imul(sum, 31) + text.charCodeAt(index)) >>> 0;
  return sum;
}
