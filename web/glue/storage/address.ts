// The tab's history. Each entry names its workspace, so that Back, Forward and a reload return to what was there.
// While storage fails, the entry also holds the workspace itself.

import type { Draft } from "./database.ts";

/** Safari allows 100 changes of the history in 30 seconds, and other browsers not many more. */
const LEAST_GAP_MS = 400;

interface State {
  id: string;
  unsaved?: Draft;
}

let lastWrite = -Infinity;
let waiting: { state: State; timer: number } | undefined;

export function state(): State | undefined {
  const found = history.state as State | string | null;
  // The first release's entries hold just the id.
  return typeof found === "string" ? { id: found } : (found ?? undefined);
}

export function home(): string {
  return location.href.split("#")[0] ?? "";
}

export function replace(next: State, address = location.href): void {
  forgetWaiting();
  lastWrite = performance.now();
  try {
    history.replaceState(next, "", address);
  } catch {
    // It is over the browser's limit on size or rate. The page says by now that the work is not saved.
  }
}

export function push(id: string): void {
  hurry();
  history.pushState({ id } satisfies State, "", home());
}

/** Like `replace`, but no more often than browsers allow. */
export function replaceSoon(next: State): void {
  const delay = lastWrite + LEAST_GAP_MS - performance.now();
  if (delay <= 0) return replace(next);
  waiting = { state: next, timer: waiting?.timer ?? window.setTimeout(hurry, delay) };
}

export function hurry(): void {
  // The user may have gone to another entry meanwhile.
  if (waiting && waiting.state.id === state()?.id) replace(waiting.state);
  forgetWaiting();
}

function forgetWaiting(): void {
  clearTimeout(waiting?.timer);
  waiting = undefined;
}
