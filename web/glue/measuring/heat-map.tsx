// The cycles of each pixel over the picture, or those of each workgroup.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { whole } from "./measures.ts";
import type { HeatMap } from "./types.ts";

/** From cheap to costly, and ever brighter. `.ramp` in measuring.css has the same colours. */
const RAMP = [
  [24, 20, 80],
  [136, 34, 116],
  [230, 92, 48],
  [252, 232, 120],
];
/** How much of the picture shows through the heat. */
const PICTURE_SHARE = 0.25;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

function rampChannel(heat: number, channel: number): number {
  const place = heat * (RAMP.length - 1);
  const below = RAMP[Math.floor(place)]?.[channel] ?? 0;
  const above = RAMP[Math.ceil(place)]?.[channel] ?? 0;
  return below + (above - below) * (place % 1);
}

/** Cells where nothing ran stay out of the scale. */
function rangeOf({ cycles }: HeatMap): [number, number] {
  const most = cycles.reduce((most, own) => Math.max(most, own), 0);
  return [cycles.reduce((least, own) => (own > 0 ? Math.min(least, own) : least), most), most];
}

function paint(map: HeatMap, [least, most]: [number, number], showsPicture: boolean): ImageData {
  const image = new ImageData(map.columns, map.cycles.length / map.columns);
  for (const [cell, cycles] of map.cycles.entries()) {
    const heat = most > least ? (cycles - least) / (most - least) : 0.5;
    const brightness = showsPicture ? map.brightness[cell] : undefined;
    for (let channel = 0; channel < 3; channel++) {
      const colour = cycles > 0 ? rampChannel(heat, channel) : 0;
      image.data[4 * cell + channel] = colour + ((brightness ?? colour) - colour) * PICTURE_SHARE;
    }
    image.data[4 * cell + 3] = 255;
  }
  return image;
}

function describe(map: HeatMap, cell: number): string {
  const x = (cell % map.columns) * map.cell_side;
  const y = Math.floor(cell / map.columns) * map.cell_side;
  const [width, height, depth] = map.size;
  const index = y * map.row_length + x;
  if (index >= width * height * depth) return "Nothing ran here.";
  const id = [
    index % width,
    Math.floor(index / width) % height,
    Math.floor(index / width / height),
  ];
  const name = map.is_of_workgroups ? `Workgroup (${id.join(", ")})` : `Pixel (${x}, ${y})`;
  const amount = `${map.cell_side > 1 ? "up to " : ""}${whole(map.cycles[cell] ?? 0)}`;
  return `${name}${map.cell_side > 1 ? " and its neighbours" : ""}: ${amount} estimated cycles.`;
}

export function HeatMapView({ map }: { map: HeatMap | null }) {
  if (!map?.cycles.length) return <p>The run has no pixels and no workgroups.</p>;
  return <Grid map={map} />;
}

function Grid({ map }: { map: HeatMap }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [showsPicture, setShowsPicture] = useState(true);
  const [cursor, setCursor] = useState<[number, number]>();
  const range = useMemo(() => rangeOf(map), [map]);
  const { columns } = map;
  const rows = map.cycles.length / columns;
  useLayoutEffect(() => {
    canvas.current?.getContext("2d")?.putImageData(paint(map, range, showsPicture), 0, 0);
  }, [map, showsPicture]);

  const clamp = (value: number, count: number) =>
    Math.max(0, Math.min(Math.floor(value), count - 1));
  const column = clamp(cursor?.[0] ?? columns / 2, columns);
  const row = clamp(cursor?.[1] ?? rows / 2, rows);
  const point = ({ offsetX, offsetY }: MouseEvent) => {
    const { clientWidth = 1, clientHeight = 1 } = canvas.current ?? {};
    setCursor([(offsetX / clientWidth) * columns, (offsetY / clientHeight) * rows]);
  };
  const press = (event: KeyboardEvent) => {
    const arrow = ARROWS[event.key];
    if (!arrow) return;
    event.preventDefault();
    const stride = event.shiftKey ? 10 : 1;
    setCursor([column + stride * arrow[0], row + stride * arrow[1]]);
  };
  const cursorPlace = {
    left: `${(100 * (column + 0.5)) / columns}%`,
    top: `${(100 * (row + 0.5)) / rows}%`,
  };
  return (
    <div class="heat-map">
      <div class="frame" style={{ "--aspect": columns / rows }}>
        <canvas
          ref={canvas}
          width={columns}
          height={rows}
          tabIndex={0}
          role="img"
          aria-label="Heat map of estimated cycles. The arrow keys move a cursor over it."
          onPointerMove={point}
          onPointerDown={point}
          onKeyDown={press}
        />
        {cursor && <i style={cursorPlace} />}
      </div>
      <div class="line">
        <small>{whole(range[0])}</small>
        <span class="ramp" />
        <small>{whole(range[1])} estimated cycles</small>
      </div>
      <small role="status">
        {cursor ? describe(map, row * columns + column) : "Point at the map to read it."}
      </small>
      {map.brightness.length > 0 && (
        <label class="tick">
          <input
            type="checkbox"
            checked={showsPicture}
            onChange={() => setShowsPicture(!showsPicture)}
          />
          Show the picture below it
        </label>
      )}
    </div>
  );
}
