// Workers that do one job at a time between them. They are replaced when one dies or hangs, or when
// their job is no longer wanted.

import { loadModule, standIn } from "./modules.ts";
import { handles } from "./storage/data.ts";
import type { FromWorker, ToWorker } from "./worker.ts";

interface Job {
  number: number;
  module: string;
  /** One for each worker. */
  parts: Uint8Array[];
  data: Map<string, Blob>;
}

export class WorkerPool {
  private workers: Worker[] = [];
  /** The one that they run. */
  private module = "";
  private hasLoaded = false;
  private running?: Job;
  private partsLeft = 0;
  /** A busy worker receives no messages, so only the newest job waits. */
  private waiting?: Job;
  /** The running job is old enough to give way to the next. */
  private mayPreempt = false;
  private preemptTimer?: number;
  private hangTimer?: number;
  private data = new Map<string, Blob>();

  constructor(
    /** A job this old gives way to a newer one. A younger one ends before a new worker is up. */
    private readonly preemptMs: number,
    /** How long a job may stay silent before it counts as hung. */
    private readonly timeoutMs: number,
    private readonly onReply: (job: number, reply: Uint8Array, payload: Uint8Array) => void,
    private readonly onEnd: (job: number, failure: string | undefined) => void,
  ) {}

  /** The jobs that are submitted from now on come with this data. */
  supply(hashes: string[]): void {
    this.data = handles(hashes);
  }

  submit(number: number, module: string, parts: Uint8Array[]): void {
    this.waiting = { number, module, parts, data: this.data };
    if (this.mayPreempt) this.discardWorkers();
    this.startWaitingJob();
  }

  stop(): void {
    this.waiting = undefined;
    this.discardWorkers();
  }

  private discardWorkers(): void {
    for (const worker of this.workers) worker.terminate();
    this.workers = [];
    this.hasLoaded = false;
    this.forgetJob();
  }

  private forgetJob(): void {
    this.running = undefined;
    this.mayPreempt = false;
    clearTimeout(this.hangTimer);
    clearTimeout(this.preemptTimer);
    this.preemptTimer = undefined;
  }

  private startWaitingJob(): void {
    const job = this.waiting;
    if (this.running || !job) return;
    this.waiting = undefined;
    const module = standIn(job.module);
    if (module !== this.module) this.discardWorkers();
    this.module = module;
    this.running = job;
    // Workers that are there already get the job at once, before the page's present task ends.
    if (this.workers.length >= job.parts.length) return this.post(job);

    // The job may have been stopped by the time that the module has come.
    loadModule(this.module).then(
      (module) => {
        if (this.running !== job) return;
        while (this.workers.length < job.parts.length) this.workers.push(this.spawn(module));
        this.post(job);
      },
      (error) => {
        if (this.running !== job) return;
        this.finish(`the compiler could not be downloaded: ${String(error)}`);
      },
    );
  }

  private post({ parts, data }: Job): void {
    this.partsLeft = parts.length;
    for (const [index, job] of parts.entries()) {
      this.workers[index]?.postMessage({ job, data } satisfies ToWorker);
    }
    this.restartHangTimer();
    this.startPreemptTimer();
  }

  private spawn(module: WebAssembly.Module): Worker {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    const glue = new URL(`${this.module}.js`, import.meta.url).href;
    worker.postMessage({ glue, module } satisfies ToWorker);
    // Events of a worker that has been discarded may still arrive.
    worker.onerror = (event) => {
      event.preventDefault();
      if (this.workers.includes(worker)) this.finish(event.message || "the worker could not start");
    };
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if (this.workers.includes(worker)) this.receive(data);
    };
    return worker;
  }

  private receive(message: FromWorker): void {
    if (message.kind === "failed") return this.finish(message.failure);
    if (message.kind === "loaded") {
      this.hasLoaded = true;
      return this.startPreemptTimer();
    }
    const job = this.running;
    if (!job) return;
    this.restartHangTimer();
    this.onReply(job.number, message.bytes, message.payload);

    // The reply's handler may have stopped the job, or replaced it.
    if (!message.isLast || this.running !== job) return;
    this.partsLeft--;
    if (this.partsLeft === 0) this.finish(undefined);
  }

  /** The time that a worker takes to load does not count, since a new one would take as long. */
  private startPreemptTimer(): void {
    if (!this.hasLoaded || !this.running) return;
    this.preemptTimer ??= window.setTimeout(() => {
      this.mayPreempt = true;
      if (this.waiting) this.submit(this.waiting.number, this.waiting.module, this.waiting.parts);
    }, this.preemptMs);
  }

  private restartHangTimer(): void {
    clearTimeout(this.hangTimer);
    const failure = `it gave no answer in ${this.timeoutMs / 1000} seconds`;
    this.hangTimer = window.setTimeout(() => this.finish(failure), this.timeoutMs);
  }

  private finish(failure: string | undefined): void {
    const job = this.running;
    // After a panic, the module's memory may be in any state.
    if (failure === undefined) this.forgetJob();
    else this.discardWorkers();
    if (job) this.onEnd(job.number, failure);
    this.startWaitingJob();
  }
}
