// What the figures were measured on, and the model behind the cycles. docs/profile.md has it whole.

import { counted, whole } from "./measures.ts";
import type { HeatMap, Profile, Send } from "./types.ts";

function extent({ is_of_workgroups, size }: HeatMap): string {
  return is_of_workgroups ? `${size.join(" × ")} workgroups` : `${size[0]} × ${size[1]} pixels`;
}

export function Model({
  profile,
  map,
  send,
}: {
  profile: Profile;
  map: HeatMap | null;
  send: Send;
}) {
  const { cycles } = profile.total;
  const { line_bytes, banks, cycles_per_line, cycles_per_pass } = profile.memory;
  return (
    <div class="model">
      <small>
        One emulated run{map && ` of ${extent(map)}`}, on{" "}
        <button type="button" class="link" onClick={() => send({ open: "preview" })}>
          the preview's inputs
        </button>
        .
      </small>
      <details>
        <summary>How cycles are estimated</summary>
        <p>
          The emulator counts what the machine code does. Cycles are not timed: they are those
          counts at fixed prices, good for comparing lines and variants, and no forecast of a
          frame's time.
        </p>
        <dl>
          <dt>Issue: {whole(cycles.issue)}</dt>
          <dd>An instruction holds its SIMD for a fixed time, however few lanes are active.</dd>
          <dt>Memory: {whole(cycles.memory)}</dt>
          <dd>
            A cache line of {line_bytes} bytes costs {counted(cycles_per_line, "cycle")}, whether it
            would hit or miss. A pass through the {banks} banks of LDS costs{" "}
            {counted(cycles_per_pass, "cycle")}.
          </dd>
          <dt>Latency: {whole(cycles.latency)}</dt>
          <dd>
            The time that a lone wave would wait for its operands, divided by the number of waves
            that fit on a SIMD. It is charged to the instruction that waits.
          </dd>
        </dl>
      </details>
    </div>
  );
}
