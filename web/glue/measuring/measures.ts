// The five figures of a cost, and how numbers are written.

import type { Cost, MeasureName } from "./types.ts";

export interface Measure {
  name: MeasureName;
  title: string;
  /** For a column's heading. */
  short: string;
  about: string;
  isEstimate: boolean;
  /** `undefined` where the figure has no meaning. */
  value(cost: Cost): number | undefined;
  /** What makes code hot. Unlike a share, it adds up over lines. */
  weight(cost: Cost): number;
  /** What the weight counts. */
  unit: string;
}

function cycles({ cycles }: Cost): number {
  return cycles.issue + cycles.memory + cycles.latency;
}

function counter(name: keyof Cost["counts"]) {
  const read = (cost: Cost) => cost.counts[name];
  return { isEstimate: false, value: read, weight: read };
}

export const MEASURES: Record<MeasureName, Measure> = {
  cycles: {
    name: "cycles",
    title: "Cycles",
    short: "≈ Cycles",
    about: "Cycles of a SIMD, estimated from the counts by a model",
    isEstimate: true,
    value: cycles,
    weight: cycles,
    unit: "estimated cycles",
  },
  issued: {
    name: "issued",
    title: "Issued",
    short: "Issued",
    about: "Instructions issued, over all waves",
    unit: "instructions issued",
    ...counter("issued"),
  },
  active_lanes: {
    name: "active_lanes",
    title: "Lanes active",
    short: "Lanes",
    about: "The share of a wave's lanes that were on for vector instructions",
    isEstimate: false,
    value: (cost) =>
      cost.possible_lanes > 0 ? cost.counts.lanes / cost.possible_lanes : undefined,
    weight: (cost) => cost.possible_lanes - cost.counts.lanes,
    unit: "idle lanes",
  },
  cache_lines: {
    name: "cache_lines",
    title: "Cache lines",
    short: "Cache lines",
    about: "The distinct cache lines that each vector memory instruction touched, summed",
    unit: "cache lines",
    ...counter("cache_lines"),
  },
  lds_conflicts: {
    name: "lds_conflicts",
    title: "Bank conflicts",
    short: "Conflicts",
    about: "The extra passes that accesses to shared memory (LDS) took",
    unit: "bank conflicts",
    ...counter("lds_conflicts"),
  },
};

export const ALL_MEASURES = Object.values(MEASURES);

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const PERCENT = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 3 });
const CHANGE = new Intl.NumberFormat("en", {
  style: "percent",
  signDisplay: "exceptZero",
  maximumSignificantDigits: 3,
});

export const whole = (value: number) => WHOLE.format(value);
export const compact = (value: number) => COMPACT.format(value);
export const percent = (share: number) => PERCENT.format(share);
export const change = (before: number, after: number) => CHANGE.format(after / before - 1);

/** Such as `1 line` and `2 lines`. */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${whole(count)} ${count === 1 ? noun : plural}`;
}

export function figure(measure: Measure, cost: Cost, write = whole): string {
  const value = measure.value(cost);
  if (value === undefined) return "–";
  return measure.name === "active_lanes" ? percent(value) : write(value);
}

/** Gives each cost a heat from 0 to 1, by which the costliest of these has 1. */
export function heatScale(measure: Measure, all: { cost: Cost }[]): (cost: Cost) => number {
  const most = all.reduce((most, { cost }) => Math.max(most, measure.weight(cost)), 0);
  return (cost) => (most > 0 ? measure.weight(cost) / most : 0);
}
