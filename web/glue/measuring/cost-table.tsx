// The cost of each source line or each instruction. A selected line opens to show its instructions.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { ALL_MEASURES, figure, heatScale, MEASURES, whole } from "./measures.ts";
import { emphasis, placeName } from "./parts.tsx";
import type { Cost, Instruction, Profile, Send, SourceLine, State } from "./types.ts";

/** A large shader has tens of thousands of instructions. */
const ROWS_IN_PAGE = 200;

interface Row {
  key: string;
  text: string;
  cost: Cost;
  place?: SourceLine;
  /** Unset in the row of a line. */
  instruction?: Instruction;
}

function rowsOf(profile: Profile): { lines: Row[]; instructions: Row[] } {
  return {
    lines: profile.lines.map((line, index) => ({ ...line, key: `line ${index}` })),
    instructions: profile.instructions.map((instruction, index) => ({
      key: `instruction ${index}`,
      text: instruction.text,
      cost: instruction.cost,
      place: profile.lines[instruction.line ?? -1]?.place,
      instruction,
    })),
  };
}

interface Props {
  profile: Profile;
  state: State;
  chosen?: Instruction;
  send: Send;
}

export function CostTable({ profile, state, chosen, send }: Props) {
  const { breakdown, is_ranked } = state.profiling;
  const measure = MEASURES[state.profiling.measure];
  // SPIR-V without debug information has no lines.
  const isOfLines = breakdown === "lines" && profile.lines.length > 0;
  const { listed, instructions, heatOf } = useMemo(() => {
    const { lines, instructions } = rowsOf(profile);
    const listed = isOfLines ? lines : instructions;
    if (is_ranked) listed.sort((a, b) => measure.weight(b.cost) - measure.weight(a.cost));
    return { listed, instructions, heatOf: heatScale(measure, listed) };
  }, [profile, isOfLines, is_ranked, measure]);

  const chosenRow = chosen && instructions.find((row) => row.instruction === chosen);
  const firstSelected = listed.find((row) => emphasis(state, row.place) === "selected");
  const openLine = isOfLines ? (chosenRow?.place ?? firstSelected?.place) : undefined;
  const membersOf = (line: Row) =>
    openLine && line.place === openLine ? instructions.filter((it) => it.place === openLine) : [];
  const rows = listed.flatMap((row) => [row, ...membersOf(row)]);
  const current = chosenRow ?? firstSelected;
  const { page, setPage, body } = usePaging(rows, current);
  const shown = rows.slice(page * ROWS_IN_PAGE, (page + 1) * ROWS_IN_PAGE);
  const tabStop = current && shown.includes(current) ? current : shown[0];

  const select = ({ instruction, place }: Row) => {
    if (!instruction) return send({ select: place?.span ?? null });
    send({ arrange: { ...state.profiling, instruction: [instruction.part, instruction.offset] } });
    send({ select_instruction: place?.span ?? null });
  };
  const press = (event: KeyboardEvent, row: Row) => {
    if (event.key === "Escape") return send({ select: null });
    const here = rows.indexOf(row);
    const goals = { ArrowUp: here - 1, ArrowDown: here + 1, Home: 0, End: rows.length - 1 };
    const goal = rows[goals[event.key as keyof typeof goals]];
    if (!goal) return;
    event.preventDefault();
    select(goal);
  };
  const classOf = (row: Row) => {
    if (row === chosenRow) return "selected";
    const ofLine = emphasis(state, row.place);
    if (row.instruction && isOfLines) return "";
    return ofLine && (row.instruction || chosenRow) ? "related" : ofLine;
  };
  const hasOneFile = profile.lines.every((it) => it.place.file === profile.lines[0]?.place.file);
  const labelOf = ({ instruction, place }: Row) => {
    if (!place || (instruction && isOfLines)) return "";
    return hasOneFile ? place.line : placeName(place);
  };

  return (
    <>
      <table class="costs" aria-label={isOfLines ? "Cost by line" : "Cost by instruction"}>
        <thead>
          <tr>
            <th>{isOfLines ? "Line" : "Line and instruction"}</th>
            {ALL_MEASURES.map((it) => (
              <th title={it.about} class={it === measure ? "chosen" : ""}>
                {it.short}
              </th>
            ))}
          </tr>
        </thead>
        <tbody ref={body} onMouseLeave={() => send({ hover: null })}>
          {shown.map((row) => (
            <tr
              key={row.key}
              class={classOf(row)}
              data-kind={row.instruction ? "instruction" : "line"}
              onClick={() => select(row)}
              onKeyDown={(event) => press(event, row)}
              onMouseEnter={() => send({ hover: row.place?.span ?? null })}
            >
              <td>
                <button
                  type="button"
                  title={row.text}
                  tabIndex={row === tabStop ? 0 : -1}
                  aria-current={row === current}
                >
                  <small>{labelOf(row)}</small> <code>{row.text}</code>
                </button>
              </td>
              {ALL_MEASURES.map((it) => (
                <td
                  class={it === measure ? "chosen heat" : it.value(row.cost) ? "" : "zero"}
                  style={it === measure ? { "--heat": heatOf(row.cost) } : undefined}
                >
                  {figure(it, row.cost)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > ROWS_IN_PAGE && <Pager page={page} count={rows.length} turnTo={setPage} />}
    </>
  );
}

/** Brings the current row into view whenever it changes, with the keyboard if the table has it. */
function usePaging(rows: Row[], current: Row | undefined) {
  const body = useRef<HTMLTableSectionElement>(null);
  const [turned, setTurned] = useState<{ page: number; from?: Row }>();
  const pageOfCurrent = current ? Math.floor(rows.indexOf(current) / ROWS_IN_PAGE) : 0;
  const wanted = turned && turned.from === current ? turned.page : pageOfCurrent;
  const page = Math.max(0, Math.min(wanted, Math.ceil(rows.length / ROWS_IN_PAGE) - 1));

  // Drawing may remove the row that has the focus.
  const hadFocus = body.current?.contains(document.activeElement);
  useLayoutEffect(() => {
    const button = body.current?.querySelector<HTMLElement>("[aria-current=true]");
    const area = button?.closest(".scroll-area");
    if (!button || !area) return;
    if (hadFocus) button.focus({ preventScroll: true });
    // `scrollIntoView` would also scroll the page, which on a phone takes the user from their pane.
    const row = button.getBoundingClientRect();
    const { top, bottom, height } = area.getBoundingClientRect();
    if (row.top < top || row.bottom > bottom) area.scrollBy({ top: row.top - top - height / 3 });
  }, [current]);
  return { page, setPage: (page: number) => setTurned({ page, from: current }), body };
}

function Pager(props: { page: number; count: number; turnTo: (page: number) => void }) {
  const { page, count, turnTo } = props;
  const end = Math.min((page + 1) * ROWS_IN_PAGE, count);
  return (
    <div class="line">
      <button type="button" disabled={page === 0} onClick={() => turnTo(page - 1)}>
        Previous
      </button>
      <button type="button" disabled={end === count} onClick={() => turnTo(page + 1)}>
        Next
      </button>
      <small>
        Rows {whole(page * ROWS_IN_PAGE + 1)} to {whole(end)} of {whole(count)}
      </small>
    </div>
  );
}
