export type Target =
  | "gfx803"
  | "gfx900"
  | "gfx1030"
  | "gfx1031"
  | "gfx1032"
  | "gfx1033"
  | "gfx1034"
  | "gfx1035"
  | "gfx1100"
  | "gfx1101"
  | "gfx1102"
  | "gfx1103"
  | "gfx1150"
  | "gfx1151"
  | "gfx1200"
  | "gfx1201"
  | "rv770"
  | "cypress"
  | "cayman";
/** The name of something that has one of those chips, such as "RX 9070" or "Radeon 780M". */
export type Product = `${string} ${string}`;
export type Stage = "vert" | "tesc" | "tese" | "geom" | "task" | "mesh" | "frag" | "comp";

/**
 * One stage, a header, or a whole `.shader_test`. The name tells the language and the stage, as on
 * the command line.
 */
export interface Input {
  name: string;
  content: string | Uint8Array;
  /** Overrides the stage that the name gives, and picks among entry points. */
  stage?: Stage;
  /** Overrides the language that the name and the text give. */
  language?: "glsl" | "hlsl" | "slang" | "wgsl";
}

/** A switch that the chip lacks is ignored. */
export interface Options {
  wave?: 32 | 64;
  ngg?: boolean;
  epilogs?: boolean;
  /** Optional passes to leave out. */
  skip?: string[];
  /** Fault switches, which break the compiler on purpose. */
  faults?: string[];
  entry?: string;
  validate?: boolean;
  api?: "vulkan" | "opengl";
  /** Each macro's replacement, by its name. */
  defines?: Record<string, string>;
  /** Each specialisation constant's value, such as `"1.5"` or `"true"`, by its id. */
  spec_constants?: Record<number, string>;
  /** The most registers that the code may name. `gprs` are R600's. */
  budget?: { vgprs?: number; sgprs?: number; gprs?: number };
  /** DXC's flags: `-enable-16bit-types`, `-Zpr`, `-HV` and `-fvk-use-...-layout`. */
  hlsl?: {
    enable_16bit_types?: boolean;
    row_major?: boolean;
    version?: number;
    layout?: "direct3d" | "opengl" | "scalar";
  };
}

export interface Executable {
  stages: (Stage | "gs_copy" | "epilog" | "fetch")[];
  wave_size: number;
  asm: string;
  code: Uint8Array;
  stats: Record<string, number>;
}

export interface Diagnostic {
  severity: "warning" | "error" | "chip_limit" | "invalid";
  message: string;
  help?: string;
  file?: string;
  line?: number;
  column?: number;
}

export interface Output {
  /** Empty if the input was refused. */
  executables: Executable[];
  diagnostics: Diagnostic[];
}
