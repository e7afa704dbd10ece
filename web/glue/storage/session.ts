// The workspace that this tab has open. The page hands over each change as it happens, and all that
// follows is done here, so it goes on even if the page's wasm has died.

import { changedRange } from "../text.ts";
import * as address from "./address.ts";
import { type Draft, type Entry, hasLog, type Version } from "./database.ts";
import * as drafts from "./draft.ts";
import * as outbox from "./outbox.ts";

/** Steady typing leaves a version in the history this often. */
const VERSION_MS = 3 * 60 * 1000;
/** So does a change that takes away this many characters at once. */
const LARGE_REMOVAL = 80;

/** What the page shows about saving. */
export interface SaveStatus {
  id: string;
  name: string;
  /** Set while some of the user's work is not saved. */
  failure?: outbox.Failure;
  /** Another tab has the workspace that this one was copied from just now. */
  hasSplit: boolean;
  /** It was opened just now, although it is deleted. */
  wasDeleted: boolean;
}

let open: Draft | undefined;
let openLog: string | undefined;
/**
 * The history entry still names a workspace that could not be read, so that a reload tries that
 * again.
 */
let lacksEntry = false;
/** When the present version was begun, or `undefined` if the next change is to begin another. */
let versionBegun: number | undefined;
/**
 * Only one tab at a time writes a workspace. Any other gets a copy as soon as it changes something.
 */
let lock = { isGranted: true, release: () => {} };
let report: (json: string) => void = () => {};

export function current(): Draft | undefined {
  return open;
}

export function watch(listener: (json: string) => void): void {
  report = listener;
}

function reportStatus({ hasSplit = false, wasDeleted = false } = {}): void {
  if (!open) return;
  const isAtRisk = [...outbox.unsaved.values()].some(outbox.isUsersWork);
  const { id, name } = open.entry;
  const status: SaveStatus = {
    id,
    name,
    failure: isAtRisk ? outbox.failure : undefined,
    hasSplit,
    wasDeleted,
  };
  // Not from within a call that the page made.
  queueMicrotask(() => report(JSON.stringify(status)));
}

function takeLock(id: string, isNew: boolean): void {
  lock.release();
  const giveUp = new AbortController();
  // Pages on plain HTTP have no locks. There the stamps alone keep tabs from overwriting each
  // other.
  const own = { isGranted: isNew || !navigator.locks, release: () => giveUp.abort() };
  lock = own;
  const hold = () => {
    own.isGranted = true;
    // The browser holds the lock for us until this promise settles.
    return new Promise((released) => {
      if (giveUp.signal.aborted) released(undefined);
      else giveUp.signal.addEventListener("abort", released);
    });
  };
  navigator.locks
    ?.request(`shaderscope ${id}`, { signal: giveUp.signal }, hold)
    .catch(() => (own.isGranted = true));
}

/**
 * Makes a draft the open one, in an entry of the tab's history. From a new entry, Back returns to
 * the last draft.
 */
export function enter(
  draft: Draft,
  log: string | undefined,
  entry: "new" | "present" | "once changed",
): void {
  const { id } = draft.entry;
  if (id !== open?.entry.id) takeLock(id, draft.base === undefined);
  if (entry === "new") address.push(id);
  if (entry === "present") address.replace({ id });
  lacksEntry = entry === "once changed";
  openLog = log;
  open = { ...draft, entry: { ...draft.entry, used: Date.now() } };
  versionBegun = undefined;
  save();
  reportStatus({ wasDeleted: draft.entry.deleted !== undefined });
}

function save(): void {
  if (!open) return;
  outbox.send(open);
  holdInHistory();
}

/** While storage fails, the tab's history entry holds the work, so that it survives a reload. */
function holdInHistory(): void {
  const state = address.state();
  if (!open || state?.id !== open.entry.id) return;
  const unsaved = outbox.failure && outbox.unsaved.get(state.id);
  if (unsaved || state.unsaved) address.replaceSoon({ id: state.id, unsaved });
}

/** A link in the address bar is no longer true once anything has changed. */
function dropLink(): void {
  if (address.hasLink() && address.state()?.id === open?.entry.id) address.show(address.home());
}

/** Goes on in a copy, since another tab has the workspace. */
function split(draft: Draft): Draft {
  const copy = drafts.copy(draft);
  if (address.state()?.id === draft.entry.id) address.replace({ id: copy.entry.id });
  takeLock(copy.entry.id, true);
  open = copy;
  reportStatus({ hasSplit: true });
  return copy;
}

/** Every change of the work comes through here. `finish` may change the draft further. */
function change(changes: Partial<Version>, finish = (draft: Draft) => draft): void {
  if (!open) return;
  if (lacksEntry) address.push(open.entry.id);
  lacksEntry = false;
  if (!lock.isGranted) open = split(open);
  if (versionBegun === undefined || Date.now() - versionBegun > VERSION_MS) {
    open = drafts.withNewVersion(open);
    versionBegun = Date.now();
  }
  open = finish(drafts.edited(open, changes));
  dropLink();
  save();
}

/** Leaves the work as it is now in the history, whatever comes next. */
export function checkpoint(): void {
  versionBegun = undefined;
}

export function keepWork(work: string, summary: string): void {
  if (!open || work === open.present.work) return;
  const { from, to } = changedRange(open.present.work, work);
  if (to - from >= LARGE_REMOVAL) checkpoint();
  change({ work, summary });
}

export function keepLog(log: string | undefined): void {
  openLog = log;
  checkpoint();
  change({}, (draft) => drafts.withLog(draft, log));
}

export function keepView(view: string): void {
  if (!open || view === open.entry.view) return;
  open = { ...open, entry: { ...open.entry, view } };
  dropLink();
  if (lock.isGranted) save();
}

export function entryUpdated({ id, name, isListed }: Entry): void {
  if (open?.entry.id === id) {
    open = { ...open, entry: { ...open.entry, name, isListed: isListed || open.entry.isListed } };
  }
  reportStatus();
}

/**
 * Another tab may have erased the workspace. An edit writes its work again, but not the log that it
 * had stored.
 */
async function storeLogIfErased(): Promise<void> {
  const logId = open?.present.logId;
  if (logId === undefined || open?.logs[logId] !== undefined || (await hasLog(logId))) return;
  if (open?.present.logId === logId) change({}, (draft) => drafts.withLog(draft, openLog));
}

outbox.listen({
  written(draft, entry) {
    if (open?.entry.id !== entry.id || open.writer !== draft.writer) return;
    open = drafts.afterWriting({ ...open, entry: { ...open.entry, name: entry.name } }, draft);
    if (outbox.unsaved.has(entry.id)) outbox.unsaved.set(entry.id, open);
    if (draft.hasUnsavedWork) storeLogIfErased().catch(() => undefined);
  },
  conflict: (draft) => (open?.entry.id === draft.entry.id ? split(open) : undefined),
  settled() {
    holdInHistory();
    reportStatus();
  },
});

/** Does what can be done without waiting, and tells whether that keeps all the work. */
export function saveNow(): boolean {
  address.beforeLeaving();
  const isSafe = outbox.backUp();
  void outbox.flush();
  return isSafe;
}

window.addEventListener("pagehide", saveNow);
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) return;
  address.beforeHiding();
  saveNow();
});
window.addEventListener("beforeunload", (event) => {
  if (!saveNow()) event.preventDefault();
});
