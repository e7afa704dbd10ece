// Short logs in the forms that Mesa writes, with markup wherever a program could put some.

import { example } from "./harness.ts";

const nir = (name: string, operation: string) => `shader: MESA_SHADER_FRAGMENT
source_blake3: {${name}}
name: ${name}
decl_function main () (entrypoint)

impl main {
    con block b0:  // preds:
    con 32    %0 = load_const (0x3f800000 = 1.000000)
    con 32    %1 = ${operation} %0
              // succs: b1
    block b1:  // preds: b0
}

`;

const aco = (title: string, operation: string) => `After ${title}:
ACO shader stage: SW (FS), HW (PIXEL_SHADER)
BB0
/* logical preds: / linear preds: / kind: uniform, top-level, */
\t v1: %1 = ${operation} 2.0, %0
BB1
/* logical preds: BB0, / linear preds: BB0, / kind: uniform, top-level, export_end, */
\ts_endpgm

`;

export const MARKUP = "<img src=x onerror=alert(1)>";

const afterNir = `${MARKUP} is a line of the program's own\n${aco("Instruction Selection", "v_mul_f32")}${aco("RA", "v_add_f32")}`;

export const LOG = nir(MARKUP, "fsqrt") + afterNir;

/** The driver's own shader, and then one with its SPIR-V. */
export const LONGER_LOG = `${nir("meta_clear", "fabs")}SPIR-V assembly:\n; SPIR-V\n${example("invert.spvasm")}\n${nir("mine", "fsqrt")}${afterNir}`;

export const R600_LOG = `bytecode 8 dw -- 1 gprs -- 0 nstack -------------
0000 00000002 A0040000  ALU 2 @4
 0004 00000000 0F800C90     1 x:     MOV                    T0.x,  R0.x
 0006 80000400 20004310       t:     RECIP_IEEE             R0.y,  R0.y
`;

/** gfx1100 code that uses a load without waiting for it, and a square root at once. */
export const FAULTY_LOG = `${nir("mine", "fsqrt")}Pixel Shader
disasm:
BB0:
\ts_load_b128 s[4:7], s[2:3], 0x10                            ; f4080101 f8000010
\ts_waitcnt lgkmcnt(0)                                        ; bf89fc07
\tbuffer_load_b32 v2, v1, s[4:7], 0 offen                     ; e0500000 80410201
\tv_sqrt_f32_e32 v3, v2                                       ; 7e066702
\tv_add_f32_e32 v0, v3, v3                                    ; 06000703
\texp mrt0 v0, v0, v0, v0 done                                ; f800080f 00000000
\ts_endpgm                                                    ; bfb00000
`;
