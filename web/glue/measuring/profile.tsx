// The profile pane: the totals, the findings, one breakdown of the cost, and the selected access.

import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { type LineNote, publish } from "../editor-heat.ts";
import { Access } from "./access.tsx";
import { CostTable } from "./cost-table.tsx";
import { Findings } from "./findings.tsx";
import { FlameGraph } from "./flame-graph.tsx";
import { HeatMapView } from "./heat-map.tsx";
import { ALL_MEASURES, compact, figure, heatScale, type Measure, MEASURES } from "./measures.ts";
import { Model } from "./model.tsx";
import { Figures, isAmong, RunStatus } from "./parts.tsx";
import type {
  Instruction,
  Profile,
  Profiled,
  ProfileResult,
  Profiling,
  Send,
  State,
  ViewProps,
} from "./types.ts";

export function ProfileView({ state, result, send }: ViewProps<ProfileResult>) {
  const profiled = result && "profile" in result ? result : undefined;
  useEditorNotes(state.is_current ? profiled?.profile : undefined, state.profiling.measure);
  return (
    <>
      <RunStatus state={state} hasResult={profiled !== undefined} send={send} />
      {result && "failure" in result && state.is_current && (
        <p class="removed failure">It could not be run: {result.failure}.</p>
      )}
      {profiled && (
        <Figures state={state}>
          <Report state={state} profiled={profiled} send={send} />
        </Figures>
      )}
    </>
  );
}

function Report({ state, profiled, send }: { state: State; profiled: Profiled; send: Send }) {
  const { profile, map, error } = profiled;
  const arrange = (change: Partial<Profiling>) =>
    send({ arrange: { ...state.profiling, ...change } });
  const measure = MEASURES[state.profiling.measure];
  const breakdowns: [Profiling["breakdown"], string][] = [
    ["lines", "Lines"],
    ["instructions", "Instructions"],
    ["functions", "Functions"],
    ["map", map?.is_of_workgroups ? "Workgroups" : "Pixels"],
  ];
  const { breakdown, is_ranked } = state.profiling;
  const isTable = breakdown === "lines" || breakdown === "instructions";
  const instruction = selectedInstruction(profile, state);
  const access = instruction ?? costliestAccess(profile, state);
  return (
    <>
      <div class="scroll-area" tabIndex={0} role="group" aria-label="Profile">
        {error && (
          <p class="removed failure">The run ended early: {error}. This is what ran until then.</p>
        )}
        <div class="totals" role="group" aria-label="The measure that is shown as heat">
          {ALL_MEASURES.map((it) => (
            <button
              type="button"
              title={`${it.about}: ${figure(it, profile.total)}`}
              aria-pressed={it === measure}
              onClick={() => arrange({ measure: it.name })}
            >
              <span>{it.title}</span> <b>{figure(it, profile.total, compact)}</b>{" "}
              <small>{it.isEstimate ? "estimated" : "counted"}</small>
            </button>
          ))}
        </div>
        <Model profile={profile} map={map} send={send} />
        <Findings profile={profile} arrange={arrange} send={send} />
        <div class="breakdowns" role="group" aria-label="Cost by">
          {breakdowns.map(([name, title]) => (
            <button
              type="button"
              aria-pressed={name === breakdown}
              onClick={() => arrange({ breakdown: name })}
            >
              {title}
            </button>
          ))}
          {isTable && (
            <label class="tick">
              <input
                type="checkbox"
                checked={is_ranked}
                onChange={() => arrange({ is_ranked: !is_ranked })}
              />
              Hottest first
            </label>
          )}
        </div>
        {isTable && <CostTable profile={profile} state={state} chosen={instruction} send={send} />}
        {breakdown === "functions" && <FlameGraph profile={profile} state={state} send={send} />}
        {breakdown === "map" && <HeatMapView map={map} />}
      </div>
      {isTable && access?.sample && (
        <Access text={access.text} sample={access.sample} rules={profile.memory} />
      )}
    </>
  );
}

/** It counts until another line is selected. */
function selectedInstruction(profile: Profile, state: State): Instruction | undefined {
  const [part, offset] = state.profiling.instruction ?? [];
  const found = profile.instructions.find((it) => it.offset === offset && it.part === part);
  const place = profile.lines[found?.line ?? -1]?.place;
  return !place || state.selected.length === 0 || isAmong(state.selected, place)
    ? found
    : undefined;
}

/** Of the selected lines, so that a click in the editor is enough to see it. */
function costliestAccess(profile: Profile, state: State): Instruction | undefined {
  let costliest: Instruction | undefined;
  for (const instruction of profile.instructions) {
    const place = profile.lines[instruction.line ?? -1]?.place;
    if (!instruction.sample || !isAmong(state.selected, place)) continue;
    if (!costliest || instruction.cost.cycles.memory > costliest.cost.cycles.memory)
      costliest = instruction;
  }
  return costliest;
}

function editorNotes(profile: Profile, measure: Measure): LineNote[] {
  const notes: LineNote[] = [];
  for (const { message, places } of profile.findings) {
    for (const { span, line } of places) {
      const known = notes.find((note) => note.file === span.file && note.line === line);
      if (!known) notes.push({ file: span.file, line, label: "!", title: message });
      else if (!known.title.includes(message)) known.title += `\n${message}`;
    }
  }
  const heatOf = heatScale(measure, profile.lines);
  for (const { place, cost } of profile.lines) {
    const describe = (it: Measure) =>
      `${it.title}${it.isEstimate ? " (estimated)" : ""}: ${figure(it, cost)}`;
    notes.push({
      file: place.span.file,
      line: place.line,
      label: figure(measure, cost, compact),
      title: ALL_MEASURES.map(describe).join("\n"),
      heat: heatOf(cost),
    });
  }
  return notes;
}

/** Keeps the editor's margin in step with the profile, and empty without one. */
function useEditorNotes(profile: Profile | undefined, name: Profiling["measure"]): void {
  const owner = useRef(null);
  const notes = useMemo(
    () => (profile ? editorNotes(profile, MEASURES[name]) : []),
    [profile, name],
  );
  useLayoutEffect(() => {
    publish(owner, notes);
    return () => publish(owner, []);
  }, [notes]);
}
