// The page's handle on the worker that draws on the GPU, and the clock that it plays by.

import { loadModule, standIn } from "../modules.ts";
import { handles } from "../storage/data.ts";
import type { FromGpu, Loadable, Picture, ToGpu } from "./worker.ts";

/** Some drivers take most of this to compile a large shader. */
const PATIENCE_SECONDS = 60;
/** After a longer gap, as when the tab was hidden, the time goes on from where it was. */
const LONGEST_STEP_MS = 1000;

async function loadable(name: string): Promise<Loadable> {
  return { glue: new URL(`${name}.js`, import.meta.url).href, module: await loadModule(name) };
}

async function spawn(module: string): Promise<Worker> {
  const [runner, translator] = await Promise.all([loadable(module), loadable("translator")]);
  const worker = new Worker(new URL("live/worker.js", import.meta.url), { type: "module" });
  worker.postMessage({ runner, translator } satisfies ToGpu);
  return worker;
}

export class Gpu {
  private worker?: Promise<Worker>;
  private module = "";
  /** When the last frame was due. */
  private clock = -Infinity;

  /** Rejects with a few words on why not. The next call then starts afresh. */
  async draw(request: Uint8Array, hashes: string[]): Promise<Picture> {
    let timer: number | undefined;
    const module = standIn("runner");
    if (module !== this.module) this.close();
    this.module = module;
    try {
      const worker = await (this.worker ??= spawn(module));
      return await new Promise((resolve, reject) => {
        const refuse = (why: string) => reject(new Error(why));
        const silence = `it gave no answer in ${PATIENCE_SECONDS} seconds`;
        timer = window.setTimeout(refuse, 1000 * PATIENCE_SECONDS, silence);
        worker.onmessage = ({ data }: MessageEvent<FromGpu>) =>
          "refusal" in data ? refuse(data.refusal) : resolve(data);
        worker.onerror = (event) => {
          event.preventDefault();
          refuse(event.message || "its worker could not start");
        };
        worker.postMessage({ request, data: handles(hashes) } satisfies ToGpu);
      });
    } catch (error) {
      this.close();
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  /** Waits until the screen wants a picture and a frame is due, and gives how many are. */
  async awaitFrame(framesPerSecond: number): Promise<number> {
    const period = 1000 / framesPerSecond;
    for (;;) {
      const now = await new Promise(requestAnimationFrame);
      if (now - this.clock > LONGEST_STEP_MS) this.clock = now - period;
      const due = Math.round((now - this.clock) / period);
      this.clock += due * period;
      if (due > 0) return due;
    }
  }

  close(): void {
    this.worker?.then((worker) => worker.terminate()).catch(() => undefined);
    this.worker = undefined;
  }
}
