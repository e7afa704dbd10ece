// The way in to opening a folder. The code that does it is fetched when the first one is opened.

import type { Listing } from "./folder-listing.ts";

/** Gives `undefined` if no folder is among what was dropped. */
export function droppedFolder(transfer: DataTransfer): Promise<Listing> | undefined {
  // The browser gives out the entries only during the event.
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return undefined;
  return import("./folder-listing.ts").then(({ listDropped }) => listDropped(entries));
}

export async function pickedFolder(picked: FileList): Promise<Listing> {
  const files = [...picked];
  return (await import("./folder-listing.ts")).listPicked(files);
}

export async function pickShader(pipelines: string[]): Promise<number | undefined> {
  return (await import("./folder-dialog.ts")).pickShader(pipelines);
}
