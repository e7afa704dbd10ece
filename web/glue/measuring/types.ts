// The JSON that the page and the runner give to these views, and the commands that go back.
//
// Results come from web/worker/src/measuring, and most of their types are those of
// compiler/run/data, which describes each field. The rest is in web/page/src/panes/measuring.

export type Kind = "profile" | "sweep" | "likeness";

export type MeasureName = "cycles" | "issued" | "active_lanes" | "cache_lines" | "lds_conflicts";

export interface Profiling {
  measure: MeasureName;
  breakdown: "lines" | "instructions" | "functions" | "map";
  is_ranked: boolean;
  is_thorough: boolean;
  instruction: [part: string, offset: number] | null;
}

export interface SweepSetUp {
  axes: string[];
  invocations: number[] | null;
  plotted: string | null;
}

export type LineRange = [file: number, first: number, last: number];

export interface State {
  phase: "waiting" | "running" | "done" | "stopped" | "blocked";
  progress: number;
  /** Whether the result is of the workspace as it stands. */
  is_current: boolean;
  profiling: Profiling;
  sweep: SweepSetUp;
  selected: LineRange[];
  hovered: LineRange[];
}

export type Command =
  | "run"
  | "stop"
  | { arrange: Profiling }
  | { set_up: SweepSetUp }
  | { hover: Span | null }
  | { select: Span | null }
  | { select_instruction: Span | null }
  | { go_to: Span }
  | { open: "preview" }
  | { apply: unknown };

export type Send = (command: Command) => void;

export interface ViewProps<Result> {
  state: State;
  result?: Result;
  send: Send;
}

export interface Span {
  file: number;
  start: number;
  end: number;
}

export interface SourceLine {
  file: string;
  line: number;
  span: Span;
}

export interface Cost {
  counts: Record<"issued" | "lanes" | "cache_lines" | "lds_passes" | "lds_conflicts", number>;
  possible_lanes: number;
  cycles: Record<"issue" | "memory" | "latency", number>;
}

export interface AccessSample {
  is_lds: boolean;
  bytes: number;
  addresses: (number | null)[];
  cost: number;
}

export interface Instruction {
  part: string;
  offset: number;
  text: string;
  line: number | null;
  cost: Cost;
  sample: AccessSample | null;
}

export interface Call {
  function: string;
  caller: number | null;
  site: SourceLine | null;
  own: Cost;
  total: Cost;
}

export interface MemoryRules {
  line_bytes: number;
  banks: number;
  most_lanes_per_pass: number;
  cycles_per_line: number;
  cycles_per_pass: number;
}

export interface Profile {
  total: Cost;
  lines: { place: SourceLine; text: string; cost: Cost }[];
  instructions: Instruction[];
  calls: Call[];
  memory: MemoryRules;
  findings: {
    kind: "race" | "out_of_range" | "first_nan";
    message: string;
    places: SourceLine[];
  }[];
  searched: { done: number; all: number };
}

export interface HeatMap {
  is_of_workgroups: boolean;
  size: [number, number, number];
  row_length: number;
  cell_side: number;
  columns: number;
  cycles: number[];
  brightness: number[];
}

export interface Profiled {
  profile: Profile;
  map: HeatMap | null;
  /** What ended the run early. */
  error: string | null;
}

export type ProfileResult = Profiled | { failure: string };

export interface Divergence {
  what: string;
  invocation: string | null;
  values: [string, string];
  lines: [SourceLine[], SourceLine[]];
}

export interface Sameness {
  verdict: "same" | { differs: Divergence } | { cannot_tell: string };
  rounds: number;
  compared: number;
  ran_machine_code: boolean;
  notes: string[];
}

export type MeasuredCost = { Ok: Cost } | { Err: string };

export interface LikenessResult {
  sameness: Sameness;
  /** The pinned variant's, then the workspace's. They come after the verdict. */
  costs?: [MeasuredCost, MeasuredCost];
}

export interface SweepRow {
  settings: string[];
  values: (string | null)[];
  note: string;
  variant: unknown;
}

export interface SweepTable {
  axes: string[];
  columns: string[];
  rows: SweepRow[];
}

export interface SweepResult {
  offers: string[];
  mistake?: string;
  table?: SweepTable;
  csv?: string;
}
