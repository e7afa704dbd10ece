// The large data of workspaces: buffers, pictures and meshes. A workspace's JSON names each piece
// by its hash, so it is stored once, however many versions and workspaces have it.

import { type DBSchema, type IDBPDatabase, openDB } from "idb";

/** Another tab may have stored a piece, and not yet the version that names it. */
const GRACE_MS = 60 * 1000;

interface Schema extends DBSchema {
  data: { key: string; value: { blob: Blob; time: number } };
}

/** What this tab has met. A Blob is only a handle, which goes to a worker without a copy. */
const known = new Map<string, Blob>();
const stored = new Set<string>();
let connection: Promise<IDBPDatabase<Schema>> | undefined;

function connect(): Promise<IDBPDatabase<Schema>> {
  connection ??= openDB<Schema>("shaderscope-data", 1, {
    upgrade: (database) => void database.createObjectStore("data"),
    blocking() {
      void connection?.then((database) => database.close());
      connection = undefined;
    },
    terminated: () => (connection = undefined),
  });
  return connection;
}

/** A quote inside a source's text is escaped, so only real fields match. */
function hashesIn(works: string[]): string[] {
  const fields = works.flatMap((work) => [...work.matchAll(/"hash":"([0-9a-f]{32})"/g)]);
  return [...new Set(fields.map((field) => field[1] ?? ""))];
}

export function hasData(hash: string): boolean {
  return known.has(hash);
}

export function keepData(hash: string, bytes: Uint8Array<ArrayBuffer>): void {
  known.set(hash, new Blob([bytes]));
}

export function handles(hashes: string[]): Map<string, Blob> {
  return new Map([...known].filter(([hash]) => hashes.includes(hash)));
}

export function isStored(works: string[]): boolean {
  return hashesIn(works).every((hash) => stored.has(hash) || !known.has(hash));
}

/** Stores what these versions name, unless it is there. Another tab may have erased it since. */
export async function store(works: string[]): Promise<void> {
  for (const [hash, blob] of handles(hashesIn(works))) {
    const database = await connect();
    if ((await database.getKey("data", hash)) === undefined) {
      await database.put("data", { blob, time: Date.now() }, hash);
    }
    stored.add(hash);
  }
}

/** The pieces that a version names, without those that are lost. */
export async function read(work: string): Promise<Uint8Array[]> {
  const pieces = [];
  for (const hash of hashesIn([work])) {
    const blob = known.get(hash) ?? (await (await connect()).get("data", hash))?.blob;
    if (blob) pieces.push(new Uint8Array(await blob.arrayBuffer()));
  }
  return pieces;
}

/** Erases what no version names. With `isUrgent`, even if it is new. */
export async function prune(allWorks: () => Promise<string[]>, isUrgent: boolean): Promise<void> {
  const database = await connect();
  const hashes = await database.getAllKeys("data");
  if (hashes.length === 0) return;
  const named = hashesIn(await allWorks());
  for (const hash of hashes.filter((hash) => !named.includes(hash))) {
    const time = (await database.get("data", hash))?.time ?? 0;
    if (!isUrgent && time > Date.now() - GRACE_MS) continue;
    await database.delete("data", hash);
    stored.delete(hash);
  }
}
