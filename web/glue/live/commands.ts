// What Rust tells a GPU to do. compiler/run/live/src/command.rs declares and explains these types.

export type Format =
  | "rgba8unorm"
  | "rgba16float"
  | "rgba32float"
  | "rgba32uint"
  | "rgba32sint"
  | "depth16unorm"
  | "depth32float";
export type Shape = "2d" | "2d-array" | "3d" | "cube" | "cube-array";
export type Size = [width: number, height: number, depth: number];
export type Bytes = Uint8Array<ArrayBuffer>;

/** A part of the frame's payload. */
export interface Range {
  start: number;
  end: number;
}

export interface Attribute {
  kind: "Float" | "Int" | "Uint";
  components: number;
  offset: number;
}

export interface ProgramCommand {
  kind: "program";
  name: string;
  /** The rest of it is for the translator alone. An attribute's location is its index here. */
  job: { has_depth: boolean; pipeline: { attributes: Attribute[]; vertex_stride: number } };
  target: Format;
  isFrontCcw: boolean;
}

export interface BufferCommand {
  kind: "buffer";
  name: string;
  usage: "uniform" | "storage" | "vertex" | "index";
  bytes: Range;
}

export interface TextureCommand {
  kind: "texture";
  name: string;
  format: Format;
  shape: Shape;
  size: Size;
  levelCount: number;
  levels: { size: Size; bytes: Range }[];
}

export interface Sampler {
  kind: "sampler";
  isLinear: boolean;
  hasMipmaps: boolean;
  wrap: "repeat" | "mirror-repeat" | "clamp-to-edge";
}

export type Bound =
  | { kind: "buffer"; name: string }
  | { kind: "texture"; name: string; level: number | null }
  | Sampler;

export interface DrawCommand {
  kind: "draw";
  program: string;
  target: string;
  level: number;
  clears: boolean;
  depth: string | null;
  vertices: string | null;
  indices: string;
  indexCount: number;
  bindings: [slot: number, Bound][];
}

export interface Frame {
  commands: (ProgramCommand | BufferCommand | TextureCommand | DrawCommand)[];
  screen: string;
  size: [width: number, height: number];
  isGoal: boolean;
}

/** As in compiler/run/translate/src/write.rs. */
export interface Use {
  slot: number;
  compares: boolean;
  name: string | null;
  samplerSlot: number | null;
}

export type Translation = Record<"vertex" | "fragment", { text: string; uses: Use[] }>;

/** One of the two APIs. */
export interface Device {
  readonly api: "WebGPU" | "WebGL 2";
  readonly filtersFloats: boolean;
  /** Frees all that commands have made. */
  clear(): void;
  program(command: ProgramCommand, translation: Translation): Promise<void> | void;
  buffer(command: BufferCommand, payload: Bytes): void;
  texture(command: TextureCommand, payload: Bytes): void;
  draw(command: DrawCommand): void;
  /** Waits for the frame to be drawn, and gives its screen. Errors of any command come out here. */
  read(frame: Frame): Promise<Bytes> | Bytes;
}

/** This API cannot draw it, but the other may. Any other error ends the attempt. */
export class Unable extends Error {}

/** What a command has made before. */
export function made<Key, Value>(all: Map<Key, Value>, key: Key): Value {
  const value = all.get(key);
  if (value === undefined) throw new Unable(`nothing was made for ${String(key)}`);
  return value;
}

/** Each slot that either stage uses, once. */
export function usesOf({ vertex, fragment }: Translation): Use[] {
  return [...new Map([...vertex.uses, ...fragment.uses].map((use) => [use.slot, use])).values()];
}

/** A browser's message goes on to quote the generated code, which means nothing to the user. */
export function firstLine(message: string | null): string {
  return message?.trim().split("\n")[0] || "the browser gives no reason";
}
