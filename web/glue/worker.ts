// What runs inside each worker: hands each job to the Rust module and passes its replies on.

import { hold, type Holder } from "./held-data.ts";

/**
 * The first message brings the module, and the address of wasm-bindgen's script for it. The rest
 * bring jobs, each with the large data that it names, by hash.
 */
export type ToWorker =
  { glue: string; module: WebAssembly.Module } | { job: Uint8Array; data: Map<string, Blob> };

export type FromWorker =
  | { kind: "loaded" }
  | { kind: "reply"; bytes: Uint8Array; payload: Uint8Array; isLast: boolean }
  | { kind: "failed"; failure: string };

/** `compiler` is no `Holder`, and its jobs have no data. */
interface Bindings extends Holder {
  default(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  serve(
    job: Uint8Array,
    reply: (bytes: Uint8Array, payload: Uint8Array, isLast: boolean) => void,
  ): void;
}

function send(message: FromWorker, transfer: Transferable[] = []): void {
  self.postMessage(message, { transfer });
}

async function load(glue: string, module: WebAssembly.Module): Promise<Bindings> {
  const bindings = (await import(glue)) as Bindings;
  await bindings.default({ module_or_path: module });
  send({ kind: "loaded" });
  return bindings;
}

let loaded: Promise<Bindings>;

self.onmessage = async ({ data }: MessageEvent<ToWorker>) => {
  if ("module" in data) {
    loaded = load(data.glue, data.module);
    return;
  }
  try {
    const bindings = await loaded;
    await hold(bindings, data.data);
    bindings.serve(data.job, (bytes, payload, isLast) => {
      // Transferring the buffers spares a copy.
      send({ kind: "reply", bytes, payload, isLast }, [bytes.buffer, payload.buffer]);
    });
  } catch (error) {
    send({ kind: "failed", failure: error instanceof Error ? error.message : String(error) });
  }
};
