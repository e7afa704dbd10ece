// Drafts on their way to the database. One stays here until it has arrived, however long storage
// refuses it.
//
// A closing tab cannot wait for IndexedDB. It leaves its drafts in localStorage, from where the
// next tab sends them on.

import * as data from "./data.ts";
import { type Draft, type Entry, write } from "./database.ts";
import { copy } from "./draft.ts";
import { migrate } from "./migration.ts";

const SAVE_DELAY_MS = 150;
const RETRY_DELAY_MS = 1000;
const BACKUP_PREFIX = "shaderscope:unsaved:";

export type Failure = "full" | "blocked";

interface Listener {
  written(draft: Draft, entry: Entry): void;
  /**
   * Gives the copy to keep instead of a draft that another tab has changed, if the listener has a
   * newer state of it.
   */
  conflict(draft: Draft): Draft | undefined;
  /** After each round of writing. */
  settled(): void;
}

/** By id. */
export const unsaved = new Map<string, Draft>();
export let failure: Failure | undefined;

/** Removes the backup that web storage has for a draft. */
const backups = new Map<string, () => void>();
let listener: Listener | undefined;
let timer: number | undefined;
let lastRound = Promise.resolve();

export function listen(given: Listener): void {
  listener = given;
}

export function send(draft: Draft): void {
  unsaved.set(draft.entry.id, draft);
  timer ??= window.setTimeout(() => void flush(), failure ? RETRY_DELAY_MS : SAVE_DELAY_MS);
}

export function withdraw(id: string): void {
  unsaved.delete(id);
  backups.get(id)?.();
  backups.delete(id);
}

/** Resolves once all that was sent has been tried. */
export function flush(): Promise<void> {
  clearTimeout(timer);
  timer = undefined;
  lastRound = lastRound.then(writeAll);
  return lastRound;
}

async function writeAll(): Promise<void> {
  let failed: Failure | undefined;
  for (const id of [...unsaved.keys()]) {
    try {
      await writeOne(id);
    } catch (error) {
      const isFull = error instanceof DOMException && error.name === "QuotaExceededError";
      failed = isFull ? "full" : "blocked";
      // One that is smaller may still fit.
      if (failed === "blocked") break;
    }
  }
  failure = failed;
  listener?.settled();
}

async function writeOne(id: string): Promise<void> {
  const draft = unsaved.get(id);
  if (!draft) return;
  // First, so that no stored version names data that is not there.
  await data.store(worksOf(draft));
  const entry = await write(draft);
  if (entry === "conflict") {
    const kept = listener?.conflict(draft) ?? copy(unsaved.get(id) ?? draft);
    send(kept);
    withdraw(id);
    return writeOne(kept.entry.id);
  }
  if (unsaved.get(id) === draft) withdraw(id);
  listener?.written(draft, entry);
}

export function worksOf({ present, earlier }: Draft): string[] {
  return [present, ...earlier].map((version) => version.work);
}

export function isUsersWork(draft: Draft): boolean {
  return draft.entry.isListed && draft.hasUnsavedWork;
}

/** Whether all of the user's unsaved work found room in localStorage. */
export function backUp(): boolean {
  let isSafe = true;
  for (const [id, draft] of unsaved) {
    const key = `${BACKUP_PREFIX}${id} ${draft.writer}`;
    try {
      localStorage.setItem(key, JSON.stringify(draft));
      const removeEarlier = backups.get(id);
      backups.set(id, () => {
        removeEarlier?.();
        localStorage.removeItem(key);
      });
      // Web storage has no room for large data.
      isSafe &&= !isUsersWork(draft) || data.isStored(worksOf(draft));
    } catch {
      isSafe &&= !isUsersWork(draft);
    }
  }
  return isSafe;
}

/** Takes up what closed tabs and the first release left in web storage. */
export function recover(): void {
  for (const name of ["localStorage", "sessionStorage"] as const) {
    try {
      for (const key of Object.keys(window[name])) recoverOne(window[name], key);
    } catch {
      // Blocked storage holds nothing.
    }
  }
}

function recoverOne(storage: Storage, key: string): void {
  try {
    const json = storage.getItem(key) ?? "";
    const found = key.startsWith(BACKUP_PREFIX) ? (JSON.parse(json) as Draft) : migrate(key, json);
    if (!found) return;
    // Two tabs may each have left a state of one workspace.
    const isSecond = unsaved.has(found.entry.id);
    if (isSecond && !found.hasUnsavedWork) return storage.removeItem(key);
    const draft = isSecond ? copy(found) : found;
    unsaved.set(draft.entry.id, draft);
    backups.set(draft.entry.id, () => {
      // Its tab may still be open, and have left a newer state since.
      if (storage.getItem(key) === json) storage.removeItem(key);
    });
  } catch {
    // What cannot be read stays where it is.
  }
}
