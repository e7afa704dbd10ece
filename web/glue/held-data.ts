// The large data that a worker's module holds: buffers, pictures and meshes, by their hashes.

export interface Holder {
  hold(bytes: Uint8Array): void;
  release(hash: string): void;
}

const held = new Set<string>();

/** Makes the module hold just this data. What it has already is not read again. */
export async function hold(module: Holder, data: Map<string, Blob>): Promise<void> {
  for (const hash of [...held].filter((hash) => !data.has(hash))) {
    module.release(hash);
    held.delete(hash);
  }
  for (const [hash, blob] of [...data].filter(([hash]) => !held.has(hash))) {
    module.hold(new Uint8Array(await blob.arrayBuffer()));
    held.add(hash);
  }
}
