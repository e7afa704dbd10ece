// What the views have in common: the state of the run, outdated figures, and links to the source.

import type { ComponentChildren } from "preact";
import type { LineRange, Send, SourceLine, State } from "./types.ts";

const PHASES: Record<State["phase"], string> = {
  waiting: "Waiting for changes to end…",
  running: "Running…",
  done: "",
  stopped: "Stopped.",
  blocked: "The text does not compile.",
};

interface RunProps {
  state: State;
  hasResult: boolean;
  send: Send;
}

/** Says nothing once the run is done. */
export function RunStatus({ state, hasResult, send }: RunProps) {
  const { phase, progress, is_current } = state;
  const isRunning = phase === "running";
  return (
    <div class="run-status" data-phase={phase}>
      <span role="status">
        {PHASES[phase]} {hasResult && !is_current && <b>The figures below are out of date.</b>}
      </span>
      {isRunning && <progress value={progress} aria-label="Progress" />}
      {(isRunning || phase === "stopped") && (
        <button type="button" onClick={() => send(isRunning ? "stop" : "run")}>
          {isRunning ? "Stop" : "Run again"}
        </button>
      )}
    </div>
  );
}

/** Figures of other text are dimmed and cannot be used, since their lines may have moved. */
export function Figures({ state, children }: { state: State; children: ComponentChildren }) {
  return (
    <div class={state.is_current ? "figures" : "figures stale"} inert={!state.is_current}>
      {children}
    </div>
  );
}

export function placeName({ file, line }: SourceLine): string {
  return `${file}:${line}`;
}

export function SourceLink({ place, send }: { place: SourceLine; send: Send }) {
  return (
    <button type="button" class="link" onClick={() => send({ go_to: place.span })}>
      {placeName(place)}
    </button>
  );
}

export function isAmong(ranges: LineRange[], place: SourceLine | null | undefined): boolean {
  const holds = ([file, first, last]: LineRange) =>
    file === place?.span.file && first <= place.line && place.line <= last;
  return ranges.some(holds);
}

/** The class of something that stands for this line. */
export function emphasis(state: State, place: SourceLine | null | undefined): string {
  if (isAmong(state.selected, place)) return "selected";
  return isAmong(state.hovered, place) ? "related" : "";
}
