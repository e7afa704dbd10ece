// Races, accesses out of range and the first NaN, and how much of the run was searched for them.

import { percent } from "./measures.ts";
import { SourceLink } from "./parts.tsx";
import type { Profile, Profiling, Send } from "./types.ts";

const KINDS = { race: "Race", out_of_range: "Out of range", first_nan: "First NaN" };

interface Props {
  profile: Profile;
  arrange: (change: Partial<Profiling>) => void;
  send: Send;
}

export function Findings({ profile: { findings, searched }, arrange, send }: Props) {
  const isPartial = searched.done < searched.all;
  const isUnsearched = isPartial && searched.done === 0;
  return (
    <div class="findings">
      {findings.length > 0 && (
        <ul class="diagnostics" aria-label="Findings">
          {findings.map(({ kind, message, places }) => (
            <li class="error">
              <b>{KINDS[kind]}</b>{" "}
              {places.map((place) => (
                <>
                  <SourceLink place={place} send={send} />{" "}
                </>
              ))}
              {message}
            </li>
          ))}
        </ul>
      )}
      <small>
        {isUnsearched && "The run was not searched for races, accesses out of range or NaNs. "}
        {!isUnsearched &&
          findings.length === 0 &&
          "No race, access out of range or NaN was found. "}
        {!isUnsearched &&
          isPartial &&
          `The search covered ${percent(searched.done / searched.all)} of the run. `}
        {isPartial && (
          <button type="button" class="link" onClick={() => arrange({ is_thorough: true })}>
            Search all of it
          </button>
        )}
      </small>
    </div>
  );
}
