// Above a diff with the pinned variant: whether both compute the same, and the change in cost.

import { ALL_MEASURES, change, counted, figure, type Measure } from "./measures.ts";
import { Figures, placeName, RunStatus, SourceLink } from "./parts.tsx";
import type {
  Cost,
  Divergence,
  LikenessResult,
  MeasuredCost,
  Sameness,
  Send,
  ViewProps,
} from "./types.ts";

export function LikenessView({ state, result, send }: ViewProps<LikenessResult>) {
  return (
    <>
      <RunStatus state={state} hasResult={result !== undefined} send={send} />
      {result && (
        <Figures state={state}>
          <div class="likeness" tabIndex={0} role="group" aria-label="Against the pinned variant">
            <Verdict sameness={result.sameness} send={send} />
            {result.costs && <CostChange costs={result.costs} />}
          </div>
        </Figures>
      )}
    </>
  );
}

function Verdict({ sameness, send }: { sameness: Sameness; send: Send }) {
  const { verdict, rounds, compared, ran_machine_code, notes } = sameness;
  const sides = "The first is the pinned variant, and the second is the workspace.";
  return (
    <div role="status">
      {verdict === "same" ? (
        <p class="added">
          <b>Same results.</b> The {ran_machine_code ? "machine code agrees" : "sources agree"} in{" "}
          {counted(compared, "value")}, on {counted(rounds, "set")} of data.
        </p>
      ) : "differs" in verdict ? (
        <Difference divergence={verdict.differs} send={send} />
      ) : (
        <p class="related" title={sides}>
          <b>Cannot tell:</b> {verdict.cannot_tell}.
        </p>
      )}
      {notes.map((note) => (
        <small title={sides}>Note: {note}. </small>
      ))}
    </div>
  );
}

/** The pinned variant's lines are not in the editor, so they lead nowhere. */
function Difference({ divergence, send }: { divergence: Divergence; send: Send }) {
  const { what, invocation, values, lines } = divergence;
  return (
    <div class="removed">
      <p>
        <b>Differs</b> in {what}
        {invocation && `, at ${invocation}`}.
      </p>
      <p>
        Pinned: <code>{values[0]}</code> {lines[0].map(placeName).join(" ")}
      </p>
      <p>
        Now: <code>{values[1]}</code>
        {lines[1].map((place) => (
          <>
            {" "}
            <SourceLink place={place} send={send} />
          </>
        ))}
      </p>
    </div>
  );
}

function CostChange({ costs: [pinned, now] }: { costs: [MeasuredCost, MeasuredCost] }) {
  if ("Err" in pinned) return <small>The pinned variant was not measured: {pinned.Err}.</small>;
  if ("Err" in now) return <small>The workspace was not measured: {now.Err}.</small>;
  const changed = ALL_MEASURES.filter((it) => figure(it, pinned.Ok) !== figure(it, now.Ok));
  return (
    <div class="cost-change">
      <small>{changed.length > 0 ? "Measured" : "The same cost"} on the preview's inputs</small>
      {changed.map((measure) => (
        <Change measure={measure} before={pinned.Ok} after={now.Ok} />
      ))}
    </div>
  );
}

function Change({ measure, before, after }: { measure: Measure; before: Cost; after: Cost }) {
  const old = measure.value(before) ?? 0;
  const now = measure.value(after) ?? 0;
  const isShare = measure.name === "active_lanes";
  const isBetter = isShare ? now > old : now < old;
  return (
    <span class="figure" title={measure.about}>
      {measure.title}
      {measure.isEstimate && " (estimated)"}{" "}
      <b>
        {figure(measure, before)} → {figure(measure, after)}
      </b>{" "}
      {old > 0 && !isShare && <b class={isBetter ? "added" : "removed"}>{change(old, now)}</b>}
    </span>
  );
}
