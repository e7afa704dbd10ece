// The rows of a sweep, as a table and as a plot of one column.

import { MEASURES, percent, whole } from "./measures.ts";
import type { Send, SweepRow, SweepTable } from "./types.ts";

interface Column {
  short: string;
  about: string;
  write?: (value: number) => string;
  isMoreBetter?: boolean;
}

function writeError(size: number): string {
  if (size === Infinity) return "∞";
  return size === 0 ? "0" : size.toPrecision(3);
}

/** By the names in web/worker/src/measuring/sweep_table.rs. */
const COLUMNS: Record<string, Column> = {
  ...MEASURES,
  vgprs: { short: "VGPRs", about: "Vector registers allocated; on R600, GPRs" },
  sgprs: { short: "SGPRs", about: "Scalar registers allocated" },
  waves: {
    short: "Waves",
    about: "Waves that fit on a SIMD, as Mesa counts them: on RDNA a wave64 counts as two",
    isMoreBetter: true,
  },
  active_lanes: { ...MEASURES.active_lanes, write: percent, isMoreBetter: true },
  error: {
    short: "Error",
    about: "The largest difference from the results of the first row that ran",
    write: writeError,
  },
};

function valueOf(row: SweepRow, column: number): number | undefined {
  const text = row.values[column];
  if (!text) return undefined;
  return text === "inf" ? Infinity : Number(text);
}

function write(name: string, value: number | undefined): string {
  return value === undefined ? "–" : (COLUMNS[name]?.write ?? whole)(value);
}

function rowName({ axes }: SweepTable, { settings }: SweepRow): string {
  return axes.map((axis, index) => `${axis}=${settings[index]}`).join(" ");
}

export function SweepRows({ table, send }: { table: SweepTable; send: Send }) {
  return (
    <div class="wide" tabIndex={0} role="group" aria-label="The rows of the sweep">
      <table class="sweep-rows">
        <thead>
          <tr>
            <td />
            {table.axes.map((axis) => (
              <th class="setting">{axis}</th>
            ))}
            {table.columns.map((name) => (
              <th title={COLUMNS[name]?.about}>{COLUMNS[name]?.short}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {table.rows.map((row) => (
            <tr>
              <td>
                {row.variant !== null && (
                  <button
                    type="button"
                    aria-label={`Apply ${rowName(table, row)}`}
                    title="Give the workspace these settings"
                    onClick={() => send({ apply: row.variant })}
                  >
                    Apply
                  </button>
                )}
              </td>
              {row.settings.map((setting) => (
                <td class="setting">
                  <code>{setting}</code>
                </td>
              ))}
              <Values columns={table.columns} row={row} />
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** The reason why a row did not run takes the place of the values that it lacks. */
function Values({ columns, row }: { columns: string[]; row: SweepRow }) {
  const known = row.values.findLastIndex((value) => value !== null) + 1;
  return (
    <>
      {columns.slice(0, known).map((name, index) => {
        const isWrong = name === "error" && valueOf(row, index) !== 0;
        return (
          <td class={isWrong ? "removed" : ""} title={isWrong ? row.note : undefined}>
            {write(name, valueOf(row, index))}
          </td>
        );
      })}
      {known < columns.length && (
        <td class="reason" colSpan={columns.length - known}>
          {row.note}
        </td>
      )}
    </>
  );
}

interface PlotProps {
  table: SweepTable;
  plotted: string | null;
  plot: (column: string) => void;
}

/** A bar for each row, from 0. The best are marked, unless all are equal. */
export function SweepPlot({ table, plotted, plot }: PlotProps) {
  const name = table.columns.find((column) => column === plotted) ?? "cycles";
  const values = table.rows.map((row) => valueOf(row, table.columns.indexOf(name)));
  const finite = values.filter((value): value is number => Number.isFinite(value));
  const most = Math.max(0, ...finite);
  const least = Math.min(...finite);
  const best = COLUMNS[name]?.isMoreBetter ? most : least;
  const error = table.columns.indexOf("error");
  const bar = (row: SweepRow, index: number) => {
    const value = values[index];
    const isBest = value === best && least < most;
    return (
      <li class={isBest ? "best" : ""}>
        <code title={rowName(table, row)}>{rowName(table, row)}</code>
        <span class="track">
          <i style={{ width: `${100 * Math.min((value ?? 0) / (most || 1), 1)}%` }} />
        </span>
        <span>
          {write(name, value)}
          {isBest && " best"}
          {Boolean(valueOf(row, error)) && <small> other results</small>}
        </span>
      </li>
    );
  };
  return (
    <div class="sweep-plot">
      <label class="tick">
        Plot
        <select value={name} onChange={(event) => plot(event.currentTarget.value)}>
          {table.columns.map((column) => (
            <option value={column}>{COLUMNS[column]?.short}</option>
          ))}
        </select>
      </label>
      <ul tabIndex={0} aria-label={`${COLUMNS[name]?.short} of each row`}>
        {table.rows.map(bar)}
      </ul>
    </div>
  );
}
