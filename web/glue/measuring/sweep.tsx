// The sweep pane: its axes, and then a plot and a table of their combinations.

import { useLayoutEffect, useRef } from "preact/hooks";
import { download } from "../host.ts";
import { Figures, RunStatus } from "./parts.tsx";
import { SweepPlot, SweepRows } from "./sweep-table.tsx";
import type { SweepResult, SweepSetUp, ViewProps } from "./types.ts";

const nameOf = (axis: string) => axis.split("=")[0]?.trim();

export function SweepView({ state, result, send }: ViewProps<SweepResult>) {
  const setUp = (change: Partial<SweepSetUp>) => send({ set_up: { ...state.sweep, ...change } });
  const { table, csv = "", mistake, offers = [] } = result ?? {};
  return (
    <>
      <RunStatus state={state} hasResult={table !== undefined} send={send} />
      <div class="scroll-area" tabIndex={0} role="group" aria-label="Sweep">
        <Axes sweep={state.sweep} offers={offers} setUp={setUp} />
        {mistake && state.is_current && (
          <p class="removed failure" role="alert">
            {mistake}
          </p>
        )}
        {table && (
          <Figures state={state}>
            <SweepPlot
              table={table}
              plotted={state.sweep.plotted}
              plot={(plotted) => setUp({ plotted })}
            />
            <SweepRows table={table} send={send} />
            <div class="line">
              <button type="button" onClick={() => download("sweep.csv", csv)}>
                Download CSV
              </button>
              <small>
                Cycles are estimated, and the rest is counted. The error is the largest difference
                from the results of the first row that ran.
              </small>
            </div>
          </Figures>
        )}
      </div>
    </>
  );
}

interface AxesProps {
  sweep: SweepSetUp;
  offers: string[];
  setUp: (change: Partial<SweepSetUp>) => void;
}

function Axes({ sweep: { axes, invocations }, offers, setUp }: AxesProps) {
  const unused = offers.filter((offer) => !axes.some((axis) => nameOf(axis) === nameOf(offer)));
  // An axis that is emptied goes.
  const setAxis = (index: number, text: string) =>
    setUp({ axes: axes.toSpliced(index, 1, text.trim()).filter(Boolean) });
  const setInvocations = (text: string) => {
    const counts = text.split(/[\s,x×]+/).filter(Boolean);
    if (counts.length > 3 || !counts.every((count) => /^[1-9]\d{0,8}$/.test(count)))
      return "Give up to three whole numbers, such as 128,128.";
    const padded = [0, 1, 2].map((axis) => Number(counts[axis] ?? 1));
    setUp({ invocations: counts.length > 0 ? padded : null });
  };
  return (
    <div class="axes">
      {axes.length === 0 && (
        <p>
          Give some values for a macro, a specialisation constant, <code>wave</code> or{" "}
          <code>chip</code>. Each combination is compiled, and run on the preview's inputs.
        </p>
      )}
      {[...axes, ""].map((axis, index) => (
        <div class="line">
          <Field
            label={axis ? `Axis ${index + 1}` : "New axis"}
            hint="Add an axis, such as TILE=8,16,32"
            text={axis}
            commit={(text) => setAxis(index, text)}
          />
          {axis && (
            <button type="button" title={`Remove ${axis}`} onClick={() => setAxis(index, "")}>
              Remove
            </button>
          )}
        </div>
      ))}
      <div class="line offers">
        {unused.map((offer) => (
          <button type="button" title={offer} onClick={() => setAxis(axes.length, offer)}>
            + {nameOf(offer)}
          </button>
        ))}
      </div>
      <details open={invocations !== null}>
        <summary>If an axis changes the size of a workgroup</summary>
        <div class="line">
          <small>Every row runs as many workgroups as cover these invocations:</small>
          <Field
            label="Invocations"
            hint="X,Y,Z"
            text={invocations?.join(",") ?? ""}
            commit={setInvocations}
          />
        </div>
      </details>
    </div>
  );
}

interface FieldProps {
  label: string;
  hint: string;
  text: string;
  /** Gives what is wrong with the text, if anything is. */
  commit: (text: string) => string | void;
}

/** What is being typed stays while rows come in, and counts on Enter or on leaving the field. */
function Field({ label, hint, text, commit }: FieldProps) {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (input.current) input.current.value = text;
  }, [text]);
  const change = (field: HTMLInputElement) => {
    field.setCustomValidity(commit(field.value) ?? "");
    field.reportValidity();
  };
  return (
    <input
      ref={input}
      type="text"
      aria-label={label}
      placeholder={hint}
      spellcheck={false}
      onChange={(event) => change(event.currentTarget)}
    />
  );
}
