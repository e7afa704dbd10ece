// The cost by inlined function. Each call is a bar below its caller, as wide as its cost.

import { useState } from "preact/hooks";
import { MEASURES, percent, whole } from "./measures.ts";
import { emphasis, placeName } from "./parts.tsx";
import type { Call, Profile, Send, State } from "./types.ts";

/** A narrower bar could not be seen. Zooming in on its caller shows it. */
const LEAST_SHARE = 0.004;

interface Bar {
  call: Call;
  depth: number;
  /** In the measure's unit. */
  start: number;
  weight: number;
}

/** A call comes after its caller, so one pass places all that are below `root`, or all. */
function placeBars(calls: Call[], weightOf: (call: Call) => number, root?: Call) {
  const placed = new Map<Call | undefined, Bar>();
  const filled = new Map<Bar | undefined, number>();
  for (const call of calls) {
    const caller = placed.get(calls[call.caller ?? -1]);
    const isTop = root ? call === root : call.caller === null;
    if (!caller && !isTop) continue;
    const start = filled.get(caller) ?? caller?.start ?? 0;
    const weight = weightOf(call);
    filled.set(caller, start + weight);
    placed.set(call, { call, depth: caller ? caller.depth + 1 : 0, start, weight });
  }
  return { bars: [...placed.values()], width: filled.get(undefined) ?? 0 };
}

export function FlameGraph(props: { profile: Profile; state: State; send: Send }) {
  const { profile, state, send } = props;
  const measure = MEASURES[state.profiling.measure];
  const [picked, pick] = useState<Call>();
  const [zoomed, zoom] = useState<Call>();
  const ifPresent = (call?: Call) => profile.calls.find((it) => it === call);
  const root = ifPresent(zoomed);
  const chosen = ifPresent(picked);
  const { bars, width } = placeBars(profile.calls, (call) => measure.weight(call.total), root);
  const all = measure.weight(profile.total);
  if (all === 0) return <p>The run has no {measure.unit}.</p>;

  const visible = bars.filter((bar) => bar.weight > width * LEAST_SHARE);
  const depth = visible.reduce((most, bar) => Math.max(most, bar.depth), 0);
  const describe = ({ function: name, site, total, own }: Call) =>
    `${name}${site ? `, called at ${placeName(site)}` : ""}: ` +
    `${whole(measure.weight(total))} ${measure.unit} (${percent(measure.weight(total) / all)}), ` +
    `${whole(measure.weight(own))} of them in its own code`;
  const select = (call: Call) => {
    pick(call);
    send({ select: call.site?.span ?? null });
  };
  return (
    <>
      <div class="flames" role="group" aria-label="Flame graph" style={{ "--rows": depth + 1 }}>
        {visible.map(({ call, depth, start, weight }) => (
          <button
            type="button"
            class={`heat ${emphasis(state, call.site)}`}
            title={describe(call)}
            aria-label={describe(call)}
            style={{
              "--row": depth,
              "--heat": measure.weight(call.own) / weight,
              left: `${(100 * start) / width}%`,
              width: `${(100 * weight) / width}%`,
            }}
            onClick={() => select(call)}
            onDblClick={() => zoom(call)}
            onMouseEnter={() => send({ hover: call.site?.span ?? null })}
            onMouseLeave={() => send({ hover: null })}
          >
            {call.function}
          </button>
        ))}
      </div>
      <small role="status">
        {chosen
          ? `${describe(chosen)}.`
          : `Each inlined call is below its caller, as wide as its ${measure.unit}. ` +
            "The more of that is its own code, the stronger its colour."}
      </small>
      <div class="line">
        {chosen && chosen !== root && (
          <button type="button" onClick={() => zoom(chosen)}>
            Zoom in on {chosen.function}
          </button>
        )}
        {root && (
          <button type="button" onClick={() => zoom(undefined)}>
            Show all
          </button>
        )}
      </div>
    </>
  );
}
