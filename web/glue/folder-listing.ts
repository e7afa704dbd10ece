// Lists the files of a folder that was dropped or picked, and reads those that are asked for.

const MAX_FILES = 20_000;
const MEBIBYTE = 1 << 20;
const ADVICE = "Open one of the folders inside it instead.";

interface Entry {
  /** It starts with the folder's own name. */
  path: string;
  open(): Promise<File>;
}

export class Listing {
  private bytesRead = 0;

  constructor(private readonly entries: Entry[]) {
    checkCount(entries.length);
    // The browser's order is arbitrary, and which of two headers is found must not be.
    entries.sort((one, other) => (one.path < other.path ? -1 : 1));
  }

  get paths(): string[] {
    return this.entries.map((entry) => entry.path);
  }

  /** `limit` is for all that is ever read of the folder. */
  async read(indices: Uint32Array, limit: number): Promise<Uint8Array[]> {
    const entries = [...indices].flatMap((index) => this.entries[index] ?? []);
    // What cannot be read, such as a link that leads nowhere, counts as empty and so as no shader.
    const files = await Promise.all(entries.map((entry) => entry.open().catch(() => new Blob())));
    for (const file of files) this.bytesRead += file.size;
    if (this.bytesRead > limit) {
      const mebibytes = limit / MEBIBYTE;
      throw new Error(`The folder's shaders are over the limit of ${mebibytes} MiB. ${ADVICE}`);
    }
    return Promise.all(files.map(async (file) => new Uint8Array(await file.arrayBuffer())));
  }
}

function checkCount(count: number): void {
  if (count <= MAX_FILES) return;
  const limit = MAX_FILES.toLocaleString("en");
  throw new Error(`The folder is over the limit of ${limit} files. ${ADVICE}`);
}

/** Version control's and package managers' own files are many, and not the user's. */
function isLeftOut(name: string): boolean {
  return name.startsWith(".") || name === "node_modules";
}

export function listPicked(files: File[]): Listing {
  const kept = files.filter((file) => !file.webkitRelativePath.split("/").slice(1).some(isLeftOut));
  return new Listing(
    kept.map((file) => ({ path: file.webkitRelativePath, open: () => Promise.resolve(file) })),
  );
}

export async function listDropped(dropped: FileSystemEntry[]): Promise<Listing> {
  const entries: Entry[] = [];
  // The list grows as it is walked. Folders count too, so a loop of links ends.
  const found = [...dropped];
  for (const entry of found) {
    if (entry.isFile) {
      const open = () =>
        new Promise<File>((...ends) => (entry as FileSystemFileEntry).file(...ends));
      entries.push({ path: entry.fullPath.slice(1), open });
      continue;
    }
    for await (const child of children(entry as FileSystemDirectoryEntry)) {
      if (!isLeftOut(child.name)) checkCount(found.push(child));
    }
  }
  return new Listing(entries);
}

/** A reader gives its entries in batches, and an empty one at the end. */
async function* children(folder: FileSystemDirectoryEntry): AsyncGenerator<FileSystemEntry> {
  const reader = folder.createReader();
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    if (batch.length === 0) return;
    yield* batch;
  }
}
