// One access to memory: a line from each lane to the LDS bank or the cache line that it touched.

import { counted } from "./measures.ts";
import type { AccessSample, MemoryRules } from "./types.ts";

const BANK_BYTES = 4;
/** The drawing's own units. */
const WIDTH = 480;
const LANES_Y = 14;
const LANE_HEIGHT = 8;
const TARGETS_Y = 66;
const TARGET_HEIGHT = 16;
/** A cache line's box is no wider, so that a few lines look like few. */
const WIDEST_TARGET = 60;

/** A bank or a cache line. */
interface Target {
  title: string;
  label: string;
  lanes: number[];
  isCostly: boolean;
  /** The share of it that is drawn as filled. */
  used: number;
}

/** The numbers of the units of this size that a lane's access falls into. */
function unitsOf(address: number, bytes: number, size: number): number[] {
  const first = Math.floor(address / size);
  const last = Math.floor((address + Math.max(bytes, 1) - 1) / size);
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

/** As `MemoryRules::lanes_per_pass`: so many neighbouring lanes go through LDS together. */
function lanesPerPass(rules: MemoryRules, bytes: number): number {
  const words = 2 ** Math.ceil(Math.log2(Math.ceil(bytes / BANK_BYTES)));
  return Math.min(rules.most_lanes_per_pass, rules.banks / words);
}

/** A bank serves one word in a pass, to any number of lanes. */
function banksOf({ addresses, bytes }: AccessSample, rules: MemoryRules): Target[] {
  return Array.from({ length: rules.banks }, (_, bank) => {
    const lanes = [];
    const wordsByGroup = new Map<number, Set<number>>();
    for (const [lane, address] of addresses.entries()) {
      if (address === null) continue;
      const word = unitsOf(address, bytes, BANK_BYTES).find((it) => it % rules.banks === bank);
      if (word === undefined) continue;
      const group = Math.floor(lane / lanesPerPass(rules, bytes));
      wordsByGroup.set(group, (wordsByGroup.get(group) ?? new Set<number>()).add(word));
      lanes.push(lane);
    }
    const depth = Math.max(0, ...[...wordsByGroup.values()].map((words) => words.size));
    const title = `Bank ${bank}: ${counted(depth, "word")} at once`;
    return {
      title,
      label: depth ? String(depth) : "",
      lanes,
      isCostly: depth > 1,
      used: depth && 1,
    };
  });
}

function cacheLinesOf({ addresses, bytes }: AccessSample, { line_bytes }: MemoryRules): Target[] {
  const lines = new Map<number, { lanes: Set<number>; used: Set<number> }>();
  for (const [lane, address] of addresses.entries()) {
    for (const byte of address === null ? [] : unitsOf(address, bytes, 1)) {
      const number = Math.floor(byte / line_bytes);
      const line = lines.get(number) ?? { lanes: new Set(), used: new Set() };
      line.lanes.add(lane);
      line.used.add(byte);
      lines.set(number, line);
    }
  }
  return [...lines]
    .sort(([first], [second]) => first - second)
    .map(([number, { lanes, used }]) => ({
      title: `The line at byte ${number * line_bytes}: ${used.size} of ${line_bytes} bytes used`,
      label: "",
      lanes: [...lanes],
      isCostly: used.size < line_bytes / 2,
      used: used.size / line_bytes,
    }));
}

function summary(sample: AccessSample, rules: MemoryRules, targets: Target[]): string {
  const active = counted(sample.addresses.filter((address) => address !== null).length, "lane");
  if (sample.is_lds) {
    if (sample.cost === 0) return `${active}, no bank conflict.`;
    const together = lanesPerPass(rules, sample.bytes);
    return (
      `${active}, ${counted(sample.cost, "bank conflict")}. Lanes go through ${together} at a ` +
      "time, and a bank takes a pass for each word that they want of it."
    );
  }
  // Filtering also reads the texels around each address.
  const others = sample.cost - targets.length;
  const rest = others > 0 ? `, ${others} of them for neighbouring data that is not drawn` : "";
  const lines = `${counted(sample.cost, "cache line")} of ${rules.line_bytes} bytes`;
  return `${active}, ${lines}${rest}. The filled part of a line was used.`;
}

export function Access(props: { text: string; sample: AccessSample; rules: MemoryRules }) {
  const { text, sample, rules } = props;
  const targets = sample.is_lds ? banksOf(sample, rules) : cacheLinesOf(sample, rules);
  const laneWidth = WIDTH / sample.addresses.length;
  const targetWidth = Math.min(WIDTH / targets.length, WIDEST_TARGET);
  const margin = (WIDTH - targetWidth * targets.length) / 2;
  const caption = summary(sample, rules, targets);
  const describeLane = (address: number | null, lane: number) =>
    `Lane ${lane}: ${address === null ? "inactive or out of range" : `byte ${address}`}`;
  const drawTarget = ({ title, label, lanes, isCostly, used }: Target, index: number) => {
    const x = margin + index * targetWidth;
    const box = { x: x + 0.5, y: TARGETS_Y, width: targetWidth - 1, height: TARGET_HEIGHT };
    const wire = (lane: number) =>
      `M${(lane + 0.5) * laneWidth} ${LANES_Y + LANE_HEIGHT}L${x + targetWidth / 2} ${TARGETS_Y}`;
    return (
      <g class={isCostly ? "target costly" : "target"}>
        <title>{title}</title>
        <path d={lanes.map(wire).join("")} />
        <rect {...box} class="empty-part" />
        <rect {...box} width={box.width * used} />
        <text x={x + targetWidth / 2} y={TARGETS_Y + 12}>
          {label}
        </text>
      </g>
    );
  };
  return (
    <figure class="access">
      <figcaption>
        <code>{text}</code>
        <span>At its worst: {caption}</span>
      </figcaption>
      <svg viewBox={`0 0 ${WIDTH} 98`} role="img" aria-label="Each lane, and what it touched">
        <text y={10}>Lanes 0 to {sample.addresses.length - 1}</text>
        {sample.addresses.map((address, lane) => (
          <rect
            class={address === null ? "empty-part" : "lane"}
            x={lane * laneWidth + 0.5}
            y={LANES_Y}
            width={laneWidth - 1}
            height={LANE_HEIGHT}
          >
            <title>{describeLane(address, lane)}</title>
          </rect>
        ))}
        {targets.map(drawTarget)}
        <text y={95}>
          {sample.is_lds
            ? `Banks 0 to ${rules.banks - 1}, with the words that each serves in turn`
            : "Cache lines, by rising address"}
        </text>
      </svg>
      <details>
        <summary>Addresses, by lane</summary>
        <code>{sample.addresses.map((address) => address ?? "–").join(" ")}</code>
      </details>
    </figure>
  );
}
