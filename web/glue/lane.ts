// A worker that does one job at a time, and is replaced when it dies, hangs or is no longer wanted.

import { loadModule } from "./modules.ts";
import type { FromWorker, ToWorker } from "./worker.ts";

interface Job {
  number: number;
  bytes: Uint8Array;
}

export class Lane {
  private worker?: Worker;
  private running?: Job;
  /** A busy worker hears no messages, so only the newest job waits. */
  private waiting?: Job;
  private overdue = false;
  private timers: number[] = [];

  constructor(
    private readonly module: string,
    /** A job this old gives way to a newer one. A younger one finishes sooner than a new worker warms up. */
    private readonly patienceMs: number,
    /** How long a job may stay silent before it counts as hung. */
    private readonly silenceMs: number,
    private readonly onReply: (job: number, reply: Uint8Array) => void,
    private readonly onEnd: (job: number, failure: string | undefined) => void,
  ) {}

  submit(number: number, bytes: Uint8Array): void {
    this.waiting = { number, bytes };
    if (this.overdue) this.discardWorker();
    this.startWaiting();
  }

  stop(): void {
    this.waiting = undefined;
    this.discardWorker();
  }

  private discardWorker(): void {
    this.worker?.terminate();
    this.worker = undefined;
    this.forgetJob();
  }

  private forgetJob(): void {
    this.running = undefined;
    this.overdue = false;
    this.timers.splice(0).forEach(clearTimeout);
  }

  private startWaiting(): void {
    const job = this.waiting;
    if (this.running || !job) return;
    this.waiting = undefined;
    this.running = job;
    loadModule(this.module).then(
      (module) => {
        if (this.running !== job) return;
        this.worker ??= this.spawn();
        const glue = new URL(`${this.module}.js`, import.meta.url).href;
        this.worker.postMessage({ glue, module, job: job.bytes } satisfies ToWorker);
        this.watchForHang();
      },
      (error) => this.running === job && this.finish(`the compiler could not be downloaded: ${String(error)}`),
    );
  }

  private spawn(): Worker {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onerror = (event) => {
      event.preventDefault();
      if (worker === this.worker) this.finish(event.message || "the worker could not start");
    };
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if (worker !== this.worker || !this.running) return;
      if (data.kind === "started") this.timers[1] = window.setTimeout(() => this.becomeOverdue(), this.patienceMs);
      if (data.kind === "ended") this.finish(data.failure);
      if (data.kind === "reply") {
        this.watchForHang();
        this.onReply(this.running.number, data.bytes);
      }
    };
    return worker;
  }

  private becomeOverdue(): void {
    this.overdue = true;
    if (this.waiting) this.submit(this.waiting.number, this.waiting.bytes);
  }

  private watchForHang(): void {
    clearTimeout(this.timers[0]);
    const failure = `it gave no answer in ${this.silenceMs / 1000} seconds`;
    this.timers[0] = window.setTimeout(() => this.finish(failure), this.silenceMs);
  }

  private finish(failure: string | undefined): void {
    const job = this.running;
    // After a panic, the module's memory may be in any state.
    if (failure === undefined) this.forgetJob();
    else this.discardWorker();
    if (job) this.onEnd(job.number, failure);
    this.startWaiting();
  }
}
