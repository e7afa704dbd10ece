// What the page asks of storage: web/page/src/storage.rs declares the same functions.

import * as address from "./address.ts";
import * as data from "./data.ts";
import * as database from "./database.ts";
import { type Draft, type Entry, type Version } from "./database.ts";
import { describeTime, describeVersion } from "./describe.ts";
import * as drafts from "./draft.ts";
import * as outbox from "./outbox.ts";
import * as session from "./session.ts";

export { home, show as showLink } from "./address.ts";
export { hasData, keepData } from "./data.ts";
export { checkpoint, keepLog, keepView, keepWork, watch } from "./session.ts";

/** A workspace that was read, for the page to decode and then `enter`. */
export interface Found extends drafts.Parts {
  id: string;
  draft: Draft;
  /** The large data that the work names. */
  data: Uint8Array[];
}

// This runs while the page's wasm still loads.
outbox.recover();
database.connect().catch(() => undefined);

/**
 * Storage that fails has nothing to give. What could not be written to it is still in the outbox.
 */
function orNothing<Value>(lookup: Promise<Value>): Promise<Value | undefined> {
  return lookup.catch(() => undefined);
}

/** The work that the present history entry stands for could not be read. */
let hasResumeFailed = false;

async function found(draft: Draft, version = draft.present): Promise<Found> {
  const { work, logId } = version;
  const log =
    logId === undefined ? undefined : (draft.logs[logId] ?? (await database.readLog(logId)));
  const { id, view } = draft.entry;
  return { id, draft, work, view, log, data: await data.read(work) };
}

/** Gives `null` if storage fails, which is not the same as having nothing. */
export async function find(id: string): Promise<Found | undefined | null> {
  await outbox.flush();
  try {
    const draft = outbox.unsaved.get(id) ?? (await database.read(id));
    return draft && (await found(draft));
  } catch {
    return null;
  }
}

/**
 * The workspace of the present history entry. At the bare address, the one of their own that the
 * user edited last.
 */
export async function resume(): Promise<Found | undefined | null> {
  const state = address.state();
  // While storage fails, the history entry holds the work, and its copy may be the newest.
  if (state?.unsaved) {
    const waitingCount = outbox.unsaved.get(state.id)?.entry.stamp.count ?? -1;
    if (waitingCount < state.unsaved.entry.stamp.count) outbox.send(state.unsaved);
  }
  const known = state && (await find(state.id));
  hasResumeFailed = known === null;
  // An address with a fragment is a link, which the page opens itself.
  if (known !== undefined || location.hash) return known;

  const own = (await entries()).filter(
    (entry) => entry.edited && !entry.deleted && !entry.isFromLink,
  );
  const last = own.sort((a, b) => (b.edited ?? 0) - (a.edited ?? 0))[0];
  if (last) return find(last.id);
  // No entries may mean a first visit, or storage that fails.
  return database.connect().then(
    () => undefined,
    () => null,
  );
}

/** The page gives its own JSON of what it read, so that the next change is told from that. */
export function enter(
  { draft, log }: Found,
  work: string,
  view: string,
  isNewEntry: boolean,
): void {
  const entry = { ...draft.entry, view };
  const present = { ...draft.present, work };
  session.enter({ ...draft, entry, present }, log, isNewEntry ? "new" : "present");
}

export type Origin = "example" | "link" | "own";

/** Opens a new workspace, and gives its id. */
export function begin(
  name: string,
  summary: string,
  origin: Origin,
  parts: string[],
  isNewEntry: boolean,
): string {
  const [work = "", view = "", log] = parts;
  const isOwn = origin === "own";
  const known = {
    name,
    summary,
    isListed: isOwn,
    edited: isOwn ? Date.now() : undefined,
    isFromLink: origin === "link",
  };
  const draft = drafts.create(known, { work, view, log });
  const ownEntry = hasResumeFailed ? "once changed" : "present";
  session.enter(draft, log, isNewEntry ? "new" : ownEntry);
  return draft.entry.id;
}

/** Lists a new workspace without opening it. */
export function keepUnopened(name: string, summary: string, work: string, view: string): void {
  outbox.send(drafts.create({ name, summary }, { work, view }));
}

async function entries(): Promise<Entry[]> {
  await outbox.flush();
  const stored = (await orNothing(database.readEntries())) ?? [];
  const waiting = [...outbox.unsaved.values()].map((draft) => draft.entry);
  return [...stored.filter((entry) => !outbox.unsaved.has(entry.id)), ...waiting];
}

async function versions(): Promise<Version[]> {
  const open = session.current();
  if (!open) return [];
  const stored = (await orNothing(database.readVersions(open.entry.id))) ?? [];
  const byNumber = new Map(
    [...stored, ...open.earlier].map((version) => [version.number, version]),
  );
  const earlier = [...byNumber.values()].filter(({ number }) => number < open.present.number);
  return earlier.sort((a, b) => b.number - a.number);
}

/** JSON of the listed workspaces and of the open one's history, each with the newest first. */
export async function list(): Promise<string> {
  const listed = (await entries()).filter((entry) => entry.isListed);
  listed.sort((a, b) => (b.deleted ?? b.used) - (a.deleted ?? a.used));
  const workspaces = listed.map(({ id, name, summary, used, deleted }) => {
    return { id, name, summary, when: describeTime(used), isDeleted: deleted !== undefined };
  });
  const history = (await versions()).map((version, index, all) => {
    const next = all[index - 1] ?? session.current()?.present;
    const summary = describeVersion(version, next);
    return { number: version.number, summary, when: describeTime(version.time) };
  });
  return JSON.stringify({ workspaces, history });
}

/** An earlier version of the open workspace. */
export async function findVersion(number: number): Promise<Found | undefined | null> {
  const version = (await versions()).find((version) => version.number === number);
  const open = session.current();
  return open && version && found(open, version).catch(() => null);
}

export function saveCopy(name: string): void {
  const open = session.current();
  // Its work is as it was saved, so the next visit goes on with the original.
  if (open) outbox.send(drafts.copy(open, { name, edited: undefined }));
  session.checkpoint();
  // Firefox asks the user, so this waits until they show that they care for what is kept.
  void navigator.storage?.persist().catch(() => undefined);
}

async function updateEntry(id: string, changes: Partial<Entry>): Promise<void> {
  await outbox.flush();
  const stored = await orNothing(database.updateEntry(id, changes));
  const waiting = outbox.unsaved.get(id);
  if (waiting) outbox.unsaved.set(id, { ...waiting, entry: { ...waiting.entry, ...changes } });
  const entry = stored ?? outbox.unsaved.get(id)?.entry;
  if (entry) session.entryUpdated(entry);
}

export function rename(id: string, name: string): Promise<void> {
  return updateEntry(id, { name });
}

export function setDeleted(id: string, isDeleted: boolean): Promise<void> {
  return updateEntry(id, { deleted: isDeleted ? Date.now() : undefined });
}

/** Erases what has been deleted for long, or with `isAll` whatever is deleted. */
export async function prune(isAll: boolean): Promise<void> {
  for (const [id, draft] of outbox.unsaved) {
    if (isAll && draft.entry.deleted) outbox.withdraw(id);
  }
  await outbox.flush();
  await orNothing(database.prune(isAll ? Date.now() : undefined));
  const allWorks = async () => [
    ...[...outbox.unsaved.values()].flatMap(outbox.worksOf),
    ...(await database.readAllWorks()),
  ];
  await orNothing(data.prune(allWorks, isAll));
  // What found no room before may fit now.
  await outbox.flush();
}
