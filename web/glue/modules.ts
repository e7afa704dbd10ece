// Downloads and compiles each wasm module once, so that restarting a worker costs only its
// instantiation.

import { XzReadableStream } from "xz-decompress";

/**
 * The modules that the build packed with xz, which makes a quarter less of them than a server's
 * gzip.
 */
declare const PACKED: string[];

let hasWorkbench = false;
const modules = new Map<string, Promise<WebAssembly.Module>>();

async function download(name: string): Promise<ArrayBuffer> {
  const isPacked = PACKED.includes(name);
  const response = await fetch(new URL(`${name}_bg.wasm${isPacked ? ".xz" : ""}`, import.meta.url));
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
  const unpacked = isPacked ? new Response(new XzReadableStream(response.body)) : response;
  return unpacked.arrayBuffer();
}

export function loadModule(name: string): Promise<WebAssembly.Module> {
  let module = modules.get(name);
  if (!module) {
    module = download(name).then((bytes) => WebAssembly.compile(bytes));
    void module.then(
      () => (hasWorkbench ||= name === "workbench"),
      () => undefined,
    );
    // A download that failed is tried again when it is next needed.
    module.catch(() => modules.delete(name));
    modules.set(name, module);
  }
  return module;
}

/** `workbench` does all that `runner` does, and takes its place once some job has needed it. */
export function standIn(name: string): string {
  return name === "runner" && hasWorkbench ? "workbench" : name;
}
