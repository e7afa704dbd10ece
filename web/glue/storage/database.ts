// The kept workspaces, in IndexedDB. Their content is the JSON of links (docs/links.md), in three
// parts that change at different rates: the view, the work and the log.

import { type DBSchema, type IDBPDatabase, type IDBPTransaction, openDB } from "idb";

const MOST_VERSIONS = 20;
const MOST_UNLISTED = 100;
const RETENTION_MS = 30 * 24 * 60 * 60 * 1000;
/** A browser whose storage is broken may never answer. */
const TIMEOUT_MS = 4000;

/** Names one state of the work: who changed it last, and how often they had by then. */
export interface Stamp {
  writer: string;
  count: number;
}

export interface Entry {
  id: string;
  name: string;
  summary: string;
  view: string;
  /** The number of the present version. */
  version: number;
  stamp: Stamp;
  /** When it was last opened or changed. */
  used: number;
  /** When the user last changed the work, if they ever did. */
  edited?: number;
  deleted?: number;
  /**
   * An example or a link that was only looked at is kept for Back and for a reload, but not listed.
   */
  isListed: boolean;
  isFromLink: boolean;
}

export interface Version {
  workspace: string;
  number: number;
  time: number;
  summary: string;
  work: string;
  /** Versions share a log, which may have megabytes. */
  logId?: string;
}

/** A workspace as a tab has it. */
export interface Draft {
  entry: Entry;
  /** Who the tab is in the stamps that it makes. */
  writer: string;
  /** The stamp that it had when the tab opened it. */
  base?: Stamp;
  hasUnsavedWork: boolean;
  present: Version;
  /** Earlier versions and logs that are not in the database yet. */
  earlier: Version[];
  logs: Record<string, string>;
}

interface Schema extends DBSchema {
  entries: { key: string; value: Entry };
  versions: { key: [string, number]; value: Version; indexes: { logId: string } };
  logs: { key: string; value: string };
}

const STORES = ["entries", "versions", "logs"] as const;
type Writing = IDBPTransaction<Schema, typeof STORES, "readwrite">;

let connection: Promise<IDBPDatabase<Schema>> | undefined;

export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}

export async function connect(): Promise<IDBPDatabase<Schema>> {
  connection ??= openDB<Schema>("shaderscope", 1, {
    upgrade(database) {
      database.createObjectStore("entries", { keyPath: "id" });
      database
        .createObjectStore("versions", { keyPath: ["workspace", "number"] })
        .createIndex("logId", "logId");
      database.createObjectStore("logs");
    },
    // A later release wants to upgrade it, or the user is clearing the site's data.
    blocking() {
      void connection?.then((database) => database.close());
      connection = undefined;
    },
    terminated: () => (connection = undefined),
  });
  const timeout = new Promise<never>((_, reject) =>
    setTimeout(reject, TIMEOUT_MS, new Error("storage gave no answer")),
  );
  return Promise.race([connection, timeout]);
}

/** All of it happens, or none. */
async function transact<Result>(act: (transaction: Writing) => Promise<Result>): Promise<Result> {
  const transaction = (await connect()).transaction(STORES, "readwrite");
  const acting = act(transaction).catch((error: unknown) => {
    if (!transaction.error) transaction.abort();
    throw transaction.error ?? error;
  });
  const [result] = await Promise.all([acting, transaction.done]);
  return result;
}

function versionsUpTo(id: string, last = Infinity): IDBKeyRange {
  return IDBKeyRange.bound([id, -Infinity], [id, last]);
}

/** The entry's name, with a number after it if another listed workspace has that name. */
async function freeName(transaction: Writing, { id, name }: Entry): Promise<string> {
  const entries = await transaction.objectStore("entries").getAll();
  const others = entries.filter((other) => other.isListed && !other.deleted && other.id !== id);
  const taken = new Set(others.map((other) => other.name));
  const stem = name.replace(/ \(\d+\)$/, "");
  let free = name;
  for (let number = 2; taken.has(free); number++) free = `${stem} (${number})`;
  return free;
}

/** Gives the entry as it now stands, or "conflict" if that would lose what another tab wrote. */
export function write(draft: Draft): Promise<Entry | "conflict"> {
  return transact(async (transaction) => {
    const stored = await transaction.objectStore("entries").get(draft.entry.id);
    const entry = { ...draft.entry };
    if (stored) {
      const isSameWriter = stored.stamp.writer === entry.stamp.writer;
      const isAsOpened =
        stored.stamp.writer === draft.base?.writer && stored.stamp.count === draft.base.count;
      // This draft is older than what its tab has written since.
      if (isSameWriter && stored.stamp.count > entry.stamp.count) return stored;
      // Another tab has written since this one opened the workspace.
      if (!isSameWriter && !isAsOpened) return draft.hasUnsavedWork ? "conflict" : stored;
      // Any tab may have renamed or deleted it. New work brings a deleted one back.
      entry.name = stored.name;
      entry.isListed ||= stored.isListed;
      entry.deleted = draft.hasUnsavedWork ? undefined : stored.deleted;
    }
    if (entry.isListed && !stored?.isListed) entry.name = await freeName(transaction, entry);
    if (draft.hasUnsavedWork || !stored) await writeWork(transaction, draft);
    await transaction.objectStore("entries").put(entry);
    return entry;
  });
}

async function writeWork(transaction: Writing, { present, earlier, logs }: Draft): Promise<void> {
  const versions = transaction.objectStore("versions");
  for (const version of [...earlier, present]) await versions.put(version);
  await versions.delete(versionsUpTo(present.workspace, present.number - MOST_VERSIONS));
  for (const [id, log] of Object.entries(logs)) await transaction.objectStore("logs").put(log, id);
}

export async function read(id: string): Promise<Draft | undefined> {
  const transaction = (await connect()).transaction(STORES);
  const entry = await transaction.objectStore("entries").get(id);
  const present = entry && (await transaction.objectStore("versions").get([id, entry.version]));
  if (!entry || !present) return undefined;
  return {
    entry,
    writer: newId(),
    base: entry.stamp,
    hasUnsavedWork: false,
    present,
    earlier: [],
    logs: {},
  };
}

export async function readLog(id: string): Promise<string | undefined> {
  return (await connect()).get("logs", id);
}

export async function hasLog(id: string): Promise<boolean> {
  return (await (await connect()).getKey("logs", id)) !== undefined;
}

export async function readVersions(id: string): Promise<Version[]> {
  return (await connect()).getAll("versions", versionsUpTo(id));
}

export async function readAllWorks(): Promise<string[]> {
  return (await (await connect()).getAll("versions")).map((version) => version.work);
}

export async function readEntries(): Promise<Entry[]> {
  return (await connect()).getAll("entries");
}

/** For what is not the work: the name, and whether it is deleted. */
export function updateEntry(id: string, changes: Partial<Entry>): Promise<Entry | undefined> {
  return transact(async (transaction) => {
    const stored = await transaction.objectStore("entries").get(id);
    if (!stored) return undefined;
    const entry = { ...stored, ...changes };
    if (!entry.deleted) entry.name = await freeName(transaction, entry);
    await transaction.objectStore("entries").put(entry);
    return entry;
  });
}

/**
 * Erases what was deleted before this time, old workspaces that were only looked at, and logs that
 * nothing has.
 */
export function prune(deletedBefore = Date.now() - RETENTION_MS): Promise<void> {
  return transact(async (transaction) => {
    const entries = await transaction.objectStore("entries").getAll();
    const unlisted = entries.filter((entry) => !entry.isListed).sort((a, b) => b.used - a.used);
    const stale = unlisted.filter(
      (entry, index) => index >= MOST_UNLISTED || entry.used < Date.now() - RETENTION_MS,
    );
    const deleted = entries.filter(
      (entry) => entry.deleted !== undefined && entry.deleted <= deletedBefore,
    );
    for (const { id } of [...stale, ...deleted]) {
      await transaction.objectStore("entries").delete(id);
      await transaction.objectStore("versions").delete(versionsUpTo(id));
    }
    for (const id of await transaction.objectStore("logs").getAllKeys()) {
      const users = await transaction.objectStore("versions").index("logId").count(id);
      if (users === 0) await transaction.objectStore("logs").delete(id);
    }
  });
}
