// The tab's history. Each entry names its workspace, so that Back, Forward and a reload return to what was there.
// While storage fails, the entry also holds the workspace itself.

import type { Draft } from "./database.ts";

/** Safari allows 100 changes of the history in 30 seconds, and other browsers not many more. */
const WINDOW_MS = 30_000;
/** So this many are made at once, and further ones with a gap between them. */
const BURST = 15;
const LEAST_GAP_MS = 400;

interface State {
  id: string;
  unsaved?: Draft;
}

/** When the latest changes were made. */
let writes: number[] = [];
let waiting: { state: State; address: string; timer: number } | undefined;

export function state(): State | undefined {
  const found = history.state as State | string | null;
  // The first release's entries hold just the id.
  return typeof found === "string" ? { id: found } : (found ?? undefined);
}

export function home(): string {
  return location.href.split("#")[0] ?? "";
}

/** The address as it is, or as it is about to be. */
function intended(): string {
  return waiting && waiting.state.id === state()?.id ? waiting.address : location.href;
}

export function hasLink(): boolean {
  return intended().includes("#");
}

export function replace(next: State, address = intended()): void {
  forgetWaiting();
  writes = [...writes, performance.now()].slice(-BURST);
  try {
    history.replaceState(next, "", address);
  } catch {
    // It is over the browser's limit on size or rate. The page says by now that the work is not saved.
  }
}

export function push(id: string): void {
  hurry();
  try {
    history.pushState({ id } satisfies State, "", home());
  } catch {
    // It is over the browser's limit on rate. Open still lists the workspace, once it has been changed.
  }
}

/** Like `replace`, but no more often than browsers allow. */
export function replaceSoon(next: State, address = intended()): void {
  const now = performance.now();
  const isBusy = writes.filter((time) => now - time < WINDOW_MS).length >= BURST;
  const delay = isBusy ? (writes.at(-1) ?? 0) + LEAST_GAP_MS - now : 0;
  if (delay <= 0) return replace(next, address);
  waiting = { state: next, address, timer: waiting?.timer ?? window.setTimeout(hurry, delay) };
}

export function hurry(): void {
  // The user may have gone to another entry meanwhile.
  if (waiting && waiting.state.id === state()?.id) replace(waiting.state, waiting.address);
  forgetWaiting();
}

function forgetWaiting(): void {
  clearTimeout(waiting?.timer);
  waiting = undefined;
}
