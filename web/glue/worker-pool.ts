// Workers that do one job at a time, and are replaced when one dies or hangs or they are no longer wanted.

import { loadModule } from "./modules.ts";
import type { FromWorker, ToWorker } from "./worker.ts";

interface Job {
  number: number;
  /** One for each worker. */
  parts: Uint8Array[];
}

export class Lane {
  private readonly workers: Worker[] = [];
  private hasLoaded = false;
  private running?: Job;
  private partsLeft = 0;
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
    private readonly onReply: (job: number, reply: Uint8Array, cargo: Uint8Array) => void,
    private readonly onEnd: (job: number, failure: string | undefined) => void,
  ) {}

  submit(number: number, parts: Uint8Array[]): void {
    this.waiting = { number, parts };
    if (this.overdue) this.discardWorkers();
    this.startWaiting();
  }

  stop(): void {
    this.waiting = undefined;
    this.discardWorkers();
  }

  private discardWorkers(): void {
    this.workers.splice(0).forEach((worker) => worker.terminate());
    this.hasLoaded = false;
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
    // Workers that are there already get the job at once, before the page's present task ends.
    if (this.workers.length >= job.parts.length) return this.post(job);
    loadModule(this.module).then(
      (module) => {
        if (this.running !== job) return;
        while (this.workers.length < job.parts.length) this.workers.push(this.spawn(module));
        this.post(job);
      },
      (error) => this.running === job && this.finish(`the compiler could not be downloaded: ${String(error)}`),
    );
  }

  private post({ parts }: Job): void {
    this.partsLeft = parts.length;
    parts.forEach((job, index) => this.workers[index]?.postMessage({ job } satisfies ToWorker));
    this.watchForHang();
    this.losePatienceLater();
  }

  private spawn(module: WebAssembly.Module): Worker {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.postMessage({ glue: new URL(`${this.module}.js`, import.meta.url).href, module } satisfies ToWorker);
    worker.onerror = (event) => {
      event.preventDefault();
      if (this.workers.includes(worker)) this.finish(event.message || "the worker could not start");
    };
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if (this.workers.includes(worker)) this.hear(data);
    };
    return worker;
  }

  private hear(message: FromWorker): void {
    const job = this.running;
    if (message.kind === "failed") return this.finish(message.failure);
    if (message.kind === "loaded") {
      this.hasLoaded = true;
      return this.losePatienceLater();
    }
    if (!job) return;
    this.watchForHang();
    this.onReply(job.number, message.bytes, message.cargo);
    // Hearing the reply may have stopped the job, or replaced it.
    if (message.isLast && this.running === job && --this.partsLeft === 0) this.finish(undefined);
  }

  /** The time that a worker takes to load does not count, since a new one would take as long. */
  private losePatienceLater(): void {
    if (!this.hasLoaded || !this.running) return;
    this.timers[1] ??= window.setTimeout(() => {
      this.overdue = true;
      if (this.waiting) this.submit(this.waiting.number, this.waiting.parts);
    }, this.patienceMs);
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
    else this.discardWorkers();
    if (job) this.onEnd(job.number, failure);
    this.startWaiting();
  }
}
