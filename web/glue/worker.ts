// The worker's end of a lane: hands each job to the Rust module and passes its replies on.

export interface ToWorker {
  /** The address of wasm-bindgen's script for the module. */
  glue: string;
  module: WebAssembly.Module;
  job: Uint8Array;
}

export type FromWorker =
  | { kind: "started" }
  | { kind: "reply"; bytes: Uint8Array }
  | { kind: "ended"; failure?: string };

interface Bindings {
  /** Does nothing after its first call. */
  default(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  serve(job: Uint8Array, reply: (bytes: Uint8Array) => void): void;
}

function send(message: FromWorker, transfer: Transferable[] = []): void {
  self.postMessage(message, { transfer });
}

self.onmessage = async ({ data }: MessageEvent<ToWorker>) => {
  try {
    const bindings = (await import(data.glue)) as Bindings;
    await bindings.default({ module_or_path: data.module });
    send({ kind: "started" });
    bindings.serve(data.job, (bytes) => send({ kind: "reply", bytes }, [bytes.buffer]));
    send({ kind: "ended" });
  } catch (error) {
    send({ kind: "ended", failure: error instanceof Error ? error.message : String(error) });
  }
};
