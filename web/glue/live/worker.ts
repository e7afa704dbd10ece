// The worker that draws on the GPU. WebGL's calls wait for the GPU, so they are kept off the page.

import { hold, type Holder } from "../held-data.ts";
import { type Bytes, type Device, type Frame, type Translation, Unable } from "./commands.ts";
import { carryOut } from "./frame.ts";
import { openWebGl } from "./webgl.ts";
import { openWebGpu } from "./webgpu.ts";

/** A compiled module, and the address of wasm-bindgen's script for it. */
export interface Loadable {
  glue: string;
  module: WebAssembly.Module;
}

export interface Picture {
  api: string;
  rgba: Bytes;
  /** If not, it is a frame on the way to the one that was asked for. */
  isGoal: boolean;
}

export type ToGpu =
  { runner: Loadable; translator: Loadable } | { request: Uint8Array; data: Map<string, Blob> };
export type FromGpu = Picture | { refusal: string };

/** web/worker/src/live.rs explains these. They throw where no GPU can go on. */
interface Runner extends Holder {
  live_aim(request: Uint8Array): boolean;
  live_use_device(api: string, filtersFloats: boolean): void;
  live_next_frame(): [json: string, payload: Bytes];
  live_raise_limit(milliseconds: number): void;
}

interface Translator {
  translate(job: string): string;
}

/** The better one first. */
const APIS = { WebGPU: openWebGpu, "WebGL 2": openWebGl };

let modules: Promise<[Runner, Translator]>;
const opened = new Map<string, Device>();
/** The one that has the present shaders. */
let chosen: Device | undefined;
/** Why an API cannot draw them. */
const obstacles = new Map<string, string>();

async function load<Bindings>({ glue, module }: Loadable): Promise<Bindings> {
  const bindings = (await import(glue)) as Bindings & { default(options: object): Promise<void> };
  await bindings.default({ module_or_path: module });
  return bindings;
}

async function drawOn(device: Device): Promise<Picture> {
  const [runner, translator] = await modules;
  const translate = (job: object) => {
    const json = translator.translate(JSON.stringify(job));
    const outcome = JSON.parse(json) as { Ok: Translation } | { Err: string };
    if ("Err" in outcome) throw new Unable(outcome.Err);
    return outcome.Ok;
  };
  if (chosen !== device) {
    for (const other of opened.values()) other.clear();
    runner.live_use_device(device.api, device.filtersFloats);
    chosen = device;
  }
  for (;;) {
    const [json, payload] = runner.live_next_frame();
    const frame = JSON.parse(json) as Frame;
    const { rgba, milliseconds, hasOverrun } = await carryOut(device, frame, payload, translate);
    if (!hasOverrun) return { api: device.api, rgba, isGoal: frame.isGoal };
    runner.live_raise_limit(milliseconds);
  }
}

async function draw(request: Uint8Array, data: Map<string, Blob>): Promise<Picture> {
  const [runner] = await modules;
  await hold(runner, data);
  if (runner.live_aim(request)) {
    chosen = undefined;
    obstacles.clear();
  }
  for (const [api, open] of Object.entries(APIS)) {
    if (obstacles.has(api)) continue;
    try {
      const device = opened.get(api) ?? (await open());
      opened.set(api, device);
      return await drawOn(device);
    } catch (error) {
      if (!(error instanceof Unable)) throw error;
      obstacles.set(api, error.message);
    }
  }
  const reasons = new Set(obstacles.values());
  const each = [...obstacles].map(([api, reason]) => `in ${api}, ${reason}`);
  throw new Error(reasons.size === 1 ? [...reasons].join() : each.join("; "));
}

self.onmessage = async ({ data }: MessageEvent<ToGpu>) => {
  if ("runner" in data) {
    modules = Promise.all([load<Runner>(data.runner), load<Translator>(data.translator)]);
    return;
  }
  try {
    const picture = await draw(data.request, data.data);
    self.postMessage(picture satisfies FromGpu, { transfer: [picture.rgba.buffer] });
  } catch (error) {
    const refusal = error instanceof Error ? error.message : String(error);
    self.postMessage({ refusal } satisfies FromGpu);
  }
};
