// The tab's history. Each entry names its workspace, so that Back, Forward and a reload return to
// what was there. While storage fails, the entry also holds the workspace itself.

import type { Draft } from "./database.ts";

/** Safari allows 100 changes of the history in 30 seconds, and other browsers not many more. */
const WINDOW_MS = 30_000;
/** So this many are made at once, and further ones with a gap between them. */
const BURST = 15;
const LEAST_GAP_MS = 400;
/** A page that is still there so long after it was to be left has been told to stay. */
const STAYED_MS = 5000;

interface State {
  id: string;
  unsaved?: Draft;
}

/** When the latest changes were made. */
let writes: number[] = [];
let waiting: { state: State; address: string; timer: number; isHeld?: true } | undefined;

export function state(): State | undefined {
  const found = history.state as State | string | null;
  // The first release's entries hold just the id.
  return typeof found === "string" ? { id: found } : (found ?? undefined);
}

export function home(): string {
  return location.href.split("#")[0] ?? "";
}

/** The change that waits, unless the user has gone to another entry meanwhile. */
function pending(): typeof waiting {
  return waiting?.state.id === state()?.id ? waiting : undefined;
}

/** The address as it is, or as it is about to be. */
function intended(): string {
  return pending()?.address ?? location.href;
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
    // It is over the browser's limit on size or rate. The page says by now that the work is not
    // saved.
  }
}

export function push(id: string): void {
  writeWaiting();
  try {
    history.pushState({ id } satisfies State, "", home());
  } catch {
    // It is over the browser's limit on rate. Open still lists the workspace, once it has been
    // changed.
  }
}

/** Like `replace`, but no more often than browsers allow. */
export function replaceSoon(next: State, address = intended()): void {
  const now = performance.now();
  const isBusy = writes.filter((time) => now - time < WINDOW_MS).length >= BURST;
  const delay = isBusy ? (writes.at(-1) ?? 0) + LEAST_GAP_MS - now : 0;
  if (delay <= 0) return replace(next, address);
  const timer = waiting?.timer ?? window.setTimeout(writeWaiting, delay);
  waiting = { state: next, address, timer };
}

/** Changes the address alone. */
export function show(address: string): void {
  const present = pending()?.state ?? state();
  if (present) replaceSoon(present, address);
}

function writeWaiting(): void {
  const change = pending();
  if (change) replace(change.state, change.address);
  forgetWaiting();
}

/** A hidden tab may never run a timer again. */
export function beforeHiding(): void {
  if (!waiting?.isHeld) writeWaiting();
}

/**
 * A reload that is under way gets the entry's state only if the address stays as it is. So the
 * state is written now, and the address is held back.
 */
export function beforeLeaving(): void {
  const change = pending();
  if (!change) return;
  replace(change.state, location.href);
  if (change.address === location.href) return;
  waiting = { ...change, isHeld: true, timer: window.setTimeout(writeWaiting, STAYED_MS) };
}

function forgetWaiting(): void {
  clearTimeout(waiting?.timer);
  waiting = undefined;
}
