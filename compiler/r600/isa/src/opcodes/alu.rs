//! ALU opcodes. The sources are called a, b and c.

use core_pipeline::on;

use super::PerGeneration;
use crate::{Chip, Generation};
use Numbers::{Float, FloatToInt, Int, IntToFloat};
use Unit::{Absent, AllFour, Any, Replicated, Trans, Vector};

/// Which slots can run an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Absent,
    Any,
    Vector,
    Trans,
    /// Slots x to w together, all with this opcode.
    AllFour,
    /// Cayman's stand-in for the `t` slot: x, y and z (and w, to write that channel) with the same
    /// sources.
    Replicated,
}

/// What an opcode takes and gives. Only float sources take `neg` and `abs`, and only float results
/// a clamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    Float,
    Int,
    FloatToInt,
    IntToFloat,
}

const ANY: PerGeneration<Unit> = on![R700 Evergreen Cayman: Any];
const VECTOR: PerGeneration<Unit> = on![R700 Evergreen Cayman: Vector];
const FOUR: PerGeneration<Unit> = on![R700 Evergreen Cayman: AllFour];
const TRANS: PerGeneration<Unit> = on![R700 Evergreen: Trans, Cayman: Replicated];
const MULTIPLY: PerGeneration<Unit> = on![R700 Evergreen: Trans, Cayman: AllFour];
const CONVERT: PerGeneration<Unit> = on![R700 Evergreen: Trans, Cayman: Vector];

opcodes! {
    /// Columns: number of sources, encoding and unit on each generation, number types.
    AluOp: (usize, PerGeneration<u32>, PerGeneration<Unit>, Numbers) {
    Nop "ALU_NOP" (0, on![R700 Evergreen Cayman: 0x1A], ANY, Int), "Does nothing.";
    Mov "MOV" (1, on![R700 Evergreen Cayman: 0x19], ANY, Float), "Copies a value; without modifiers, bit for bit.";
    // Floating-point arithmetic
    Add "ADD" (2, on![R700 Evergreen Cayman: 0x00], ANY, Float), "a + b.";
    Mul "MUL" (2, on![R700 Evergreen Cayman: 0x01], ANY, Float), "a * b, where zero times anything is zero, as in Direct3D 9.";
    MulIeee "MUL_IEEE" (2, on![R700 Evergreen Cayman: 0x02], ANY, Float), "a * b.";
    Max "MAX" (2, on![R700 Evergreen Cayman: 0x03], ANY, Float), "a if a >= b, else b.";
    Min "MIN" (2, on![R700 Evergreen Cayman: 0x04], ANY, Float), "a if a < b, else b.";
    MaxDx10 "MAX_DX10" (2, on![R700 Evergreen Cayman: 0x05], ANY, Float), "The greater of a and b; a NaN loses to a number.";
    MinDx10 "MIN_DX10" (2, on![R700 Evergreen Cayman: 0x06], ANY, Float), "The lesser of a and b; a NaN loses to a number.";
    Fract "FRACT" (1, on![R700 Evergreen Cayman: 0x10], ANY, Float), "a - floor(a).";
    Trunc "TRUNC" (1, on![R700 Evergreen Cayman: 0x11], ANY, Float), "Rounds towards zero.";
    Ceil "CEIL" (1, on![R700 Evergreen Cayman: 0x12], ANY, Float), "Rounds up.";
    Rndne "RNDNE" (1, on![R700 Evergreen Cayman: 0x13], ANY, Float), "Rounds to the nearest whole number, ties to even.";
    Floor "FLOOR" (1, on![R700 Evergreen Cayman: 0x14], ANY, Float), "Rounds down.";
    Muladd "MULADD" (3, on![R700: 0x10, Evergreen Cayman: 0x14], ANY, Float), "a * b + c, where zero times anything is zero.";
    MuladdM2 "MULADD_M2" (3, on![R700: 0x11, Evergreen Cayman: 0x15], ANY, Float), "MULADD, then times 2.";
    MuladdM4 "MULADD_M4" (3, on![R700: 0x12, Evergreen Cayman: 0x16], ANY, Float), "MULADD, then times 4.";
    MuladdD2 "MULADD_D2" (3, on![R700: 0x13, Evergreen Cayman: 0x17], ANY, Float), "MULADD, then halved.";
    MuladdIeee "MULADD_IEEE" (3, on![R700: 0x14, Evergreen Cayman: 0x18], ANY, Float), "a * b + c, rounding after each step.";
    Fma "FMA" (3, on![Evergreen Cayman: 0x07], VECTOR, Float), "a * b + c, rounding once.";
    // Instructions that join several slots
    Dot4 "DOT4" (2, on![R700: 0x50, Evergreen Cayman: 0xBE], FOUR, Float), "Sums the four slots' a * b, where zero times anything is zero; any slot can write the sum, but only PV.x holds it.";
    Dot4Ieee "DOT4_IEEE" (2, on![R700: 0x51, Evergreen Cayman: 0xBF], FOUR, Float), "Sums the four slots' a * b; any slot can write the sum, but only PV.x holds it.";
    Dot "DOT" (2, on![Evergreen Cayman: 0xD0], VECTOR, Float), "a * b plus the next slot's result, where zero times anything is zero.";
    DotIeee "DOT_IEEE" (2, on![Evergreen Cayman: 0xAF], VECTOR, Float), "a * b plus the next slot's result (x adds y's), which chains into a dot product.";
    Cube "CUBE" (2, on![R700: 0x52, Evergreen Cayman: 0xC0], FOUR, Float), "From a direction given as zzxy and yxzz: t, s, twice the major axis, and the face.";
    Max4 "MAX4" (1, on![R700: 0x53, Evergreen Cayman: 0xC1], FOUR, Float), "The greatest of the four slots' sources; any slot can write it, but only PV.x holds it.";
    InterpXy "INTERP_XY" (2, on![Evergreen Cayman: 0xD6], FOUR, Float), "Interpolates an input's x and y from barycentrics given as j, i, j, i.";
    InterpZw "INTERP_ZW" (2, on![Evergreen Cayman: 0xD7], FOUR, Float), "Interpolates an input's z and w from barycentrics given as j, i, j, i.";
    InterpX "INTERP_X" (2, on![Evergreen Cayman: 0xD8], VECTOR, Float), "Interpolates an input's x in slots x and y, from barycentrics j and i.";
    InterpZ "INTERP_Z" (2, on![Evergreen Cayman: 0xD9], VECTOR, Float), "Interpolates an input's z in slots z and w, from barycentrics j and i.";
    InterpLoadP0 "INTERP_LOAD_P0" (1, on![Evergreen Cayman: 0xE0], VECTOR, Int), "Reads an input at the provoking vertex, for flat shading.";
    InterpLoadP10 "INTERP_LOAD_P10" (1, on![Evergreen Cayman: 0xE1], VECTOR, Int), "Reads an input's change from the first vertex to the second.";
    InterpLoadP20 "INTERP_LOAD_P20" (1, on![Evergreen Cayman: 0xE2], VECTOR, Int), "Reads an input's change from the first vertex to the third.";
    // Transcendental functions
    ExpIeee "EXP_IEEE" (1, on![R700: 0x61, Evergreen Cayman: 0x81], TRANS, Float), "2 to the power a.";
    LogClamped "LOG_CLAMPED" (1, on![R700: 0x62, Evergreen Cayman: 0x82], TRANS, Float), "log2(a), with the lowest float for minus infinity.";
    LogIeee "LOG_IEEE" (1, on![R700: 0x63, Evergreen Cayman: 0x83], TRANS, Float), "log2(a).";
    RecipClamped "RECIP_CLAMPED" (1, on![R700: 0x64, Evergreen Cayman: 0x84], TRANS, Float), "1 / a, with the largest float for infinity.";
    RecipFf "RECIP_FF" (1, on![R700: 0x65, Evergreen Cayman: 0x85], TRANS, Float), "1 / a, with zero for infinity.";
    RecipIeee "RECIP_IEEE" (1, on![R700: 0x66, Evergreen Cayman: 0x86], TRANS, Float), "1 / a.";
    RecipsqrtClamped "RECIPSQRT_CLAMPED" (1, on![R700: 0x67, Evergreen Cayman: 0x87], TRANS, Float), "1 / sqrt(a), with the largest float for infinity.";
    RecipsqrtFf "RECIPSQRT_FF" (1, on![R700: 0x68, Evergreen Cayman: 0x88], TRANS, Float), "1 / sqrt(a), with zero for infinity.";
    RecipsqrtIeee "RECIPSQRT_IEEE" (1, on![R700: 0x69, Evergreen Cayman: 0x89], TRANS, Float), "1 / sqrt(a).";
    SqrtIeee "SQRT_IEEE" (1, on![R700: 0x6A, Evergreen Cayman: 0x8A], TRANS, Float), "The square root.";
    Sin "SIN" (1, on![R700: 0x6E, Evergreen Cayman: 0x8D], TRANS, Float), "The sine of an angle given in turns: sin(2 pi a).";
    Cos "COS" (1, on![R700: 0x6F, Evergreen Cayman: 0x8E], TRANS, Float), "The cosine of an angle given in turns: cos(2 pi a).";
    // Integer arithmetic
    AndInt "AND_INT" (2, on![R700 Evergreen Cayman: 0x30], ANY, Int), "Bitwise and.";
    OrInt "OR_INT" (2, on![R700 Evergreen Cayman: 0x31], ANY, Int), "Bitwise or.";
    XorInt "XOR_INT" (2, on![R700 Evergreen Cayman: 0x32], ANY, Int), "Bitwise exclusive or.";
    NotInt "NOT_INT" (1, on![R700 Evergreen Cayman: 0x33], ANY, Int), "Flips every bit.";
    AddInt "ADD_INT" (2, on![R700 Evergreen Cayman: 0x34], ANY, Int), "a + b, wrapping.";
    SubInt "SUB_INT" (2, on![R700 Evergreen Cayman: 0x35], ANY, Int), "a - b, wrapping.";
    MaxInt "MAX_INT" (2, on![R700 Evergreen Cayman: 0x36], ANY, Int), "The greater, signed.";
    MinInt "MIN_INT" (2, on![R700 Evergreen Cayman: 0x37], ANY, Int), "The lesser, signed.";
    MaxUint "MAX_UINT" (2, on![R700 Evergreen Cayman: 0x38], ANY, Int), "The greater, unsigned.";
    MinUint "MIN_UINT" (2, on![R700 Evergreen Cayman: 0x39], ANY, Int), "The lesser, unsigned.";
    AshrInt "ASHR_INT" (2, on![R700: 0x70, Evergreen Cayman: 0x15], ANY, Int), "Shifts right by the low five bits of b, copying the sign.";
    LshrInt "LSHR_INT" (2, on![R700: 0x71, Evergreen Cayman: 0x16], ANY, Int), "Shifts right by the low five bits of b, filling with zeros.";
    LshlInt "LSHL_INT" (2, on![R700: 0x72, Evergreen Cayman: 0x17], ANY, Int), "Shifts left by the low five bits of b.";
    MulloInt "MULLO_INT" (2, on![R700: 0x73, Evergreen Cayman: 0x8F], MULTIPLY, Int), "The low half of a signed product.";
    MulhiInt "MULHI_INT" (2, on![R700: 0x74, Evergreen Cayman: 0x90], MULTIPLY, Int), "The high half of a signed product.";
    MulloUint "MULLO_UINT" (2, on![R700: 0x75, Evergreen Cayman: 0x91], MULTIPLY, Int), "The low half of an unsigned product.";
    MulhiUint "MULHI_UINT" (2, on![R700: 0x76, Evergreen Cayman: 0x92], MULTIPLY, Int), "The high half of an unsigned product.";
    RecipInt "RECIP_INT" (1, on![R700: 0x77, Evergreen: 0x93], TRANS, Int), "An estimate of 2^31 / a, signed.";
    RecipUint "RECIP_UINT" (1, on![R700: 0x78, Evergreen: 0x94], TRANS, Int), "An estimate of 2^32 / a, unsigned.";
    AddcUint "ADDC_UINT" (2, on![Evergreen Cayman: 0x52], ANY, Int), "1 if a + b carries, else 0.";
    SubbUint "SUBB_UINT" (2, on![Evergreen Cayman: 0x53], ANY, Int), "1 if a - b borrows, else 0.";
    MulUint24 "MUL_UINT24" (2, on![Evergreen Cayman: 0xB5], VECTOR, Int), "The low half of the product of two 24-bit unsigned numbers.";
    MulhiUint24 "MULHI_UINT24" (2, on![Evergreen Cayman: 0xB2], VECTOR, Int), "The high half of the product of two 24-bit unsigned numbers.";
    MuladdUint24 "MULADD_UINT24" (3, on![Evergreen Cayman: 0x10], VECTOR, Int), "a * b + c, with a and b taken as 24-bit unsigned numbers.";
    MulInt24 "MUL_INT24" (2, on![Cayman: 0x5B], VECTOR, Int), "The low half of the product of two 24-bit signed numbers.";
    MuladdInt24 "MULADD_INT24" (3, on![Cayman: 0x08], VECTOR, Int), "a * b + c, with a and b taken as 24-bit signed numbers.";
    // Bit fields
    BfrevInt "BFREV_INT" (1, on![Evergreen Cayman: 0x51], ANY, Int), "Reverses the bits.";
    BfmInt "BFM_INT" (2, on![Evergreen Cayman: 0xA0], VECTOR, Int), "A mask of a ones, shifted left by b; both count modulo 32.";
    BfeUint "BFE_UINT" (3, on![Evergreen Cayman: 0x04], VECTOR, Int), "The c bits of a from bit b up; b and c count modulo 32.";
    BfeInt "BFE_INT" (3, on![Evergreen Cayman: 0x05], VECTOR, Int), "The c bits of a from bit b up, sign-extended; b and c count modulo 32.";
    BfiInt "BFI_INT" (3, on![Evergreen Cayman: 0x06], VECTOR, Int), "The bits of b where the mask a is set, and of c elsewhere.";
    BitAlignInt "BIT_ALIGN_INT" (3, on![Evergreen Cayman: 0x0C], VECTOR, Int), "The low word of the 64 bits a:b shifted right by c bits.";
    ByteAlignInt "BYTE_ALIGN_INT" (3, on![Evergreen Cayman: 0x0D], VECTOR, Int), "The low word of the 64 bits a:b shifted right by c bytes.";
    BcntInt "BCNT_INT" (1, on![Evergreen Cayman: 0xAA], VECTOR, Int), "Counts the set bits.";
    FfbhUint "FFBH_UINT" (1, on![Evergreen Cayman: 0xAB], VECTOR, Int), "Counts the zeros above the highest set bit; -1 for zero.";
    FfblInt "FFBL_INT" (1, on![Evergreen Cayman: 0xAC], VECTOR, Int), "The position of the lowest set bit; -1 for zero.";
    FfbhInt "FFBH_INT" (1, on![Evergreen Cayman: 0xAD], VECTOR, Int), "Counts from the top to the first bit unlike the sign; -1 if there is none.";
    Mbcnt32hiInt "MBCNT_32HI_INT" (1, on![Evergreen Cayman: 0xB3], VECTOR, Int), "Counts a's set bits that stand for lanes from 32 up to, but not with, this one.";
    Mbcnt32loAccumPrevInt "MBCNT_32LO_ACCUM_PREV_INT" (1, on![Evergreen Cayman: 0xB7], VECTOR, Int), "Counts a's set bits that stand for lower lanes under 32, plus the next slot's result.";
    // Conversions
    FltToInt "FLT_TO_INT" (1, on![R700: 0x6B, Evergreen Cayman: 0x50], on![R700: Trans, Evergreen Cayman: Vector], FloatToInt), "Float to signed integer, towards zero; Cypress follows the rounding mode, so TRUNC comes first.";
    FltToUint "FLT_TO_UINT" (1, on![R700: 0x79, Evergreen Cayman: 0x9A], CONVERT, FloatToInt), "Float to unsigned integer, towards zero; Cypress follows the rounding mode, so TRUNC comes first.";
    FltToIntRpi "FLT_TO_INT_RPI" (1, on![Evergreen Cayman: 0xB0], VECTOR, FloatToInt), "floor(a + 0.5) as a signed integer.";
    FltToIntFloor "FLT_TO_INT_FLOOR" (1, on![Evergreen Cayman: 0xB1], VECTOR, FloatToInt), "floor(a) as a signed integer.";
    IntToFlt "INT_TO_FLT" (1, on![R700: 0x6C, Evergreen Cayman: 0x9B], CONVERT, IntToFloat), "Signed integer to float.";
    UintToFlt "UINT_TO_FLT" (1, on![R700: 0x6D, Evergreen Cayman: 0x9C], CONVERT, IntToFloat), "Unsigned integer to float.";
    Flt32ToFlt16 "FLT32_TO_FLT16" (1, on![Evergreen Cayman: 0xA2], VECTOR, FloatToInt), "Float to a half in the low 16 bits.";
    Flt16ToFlt32 "FLT16_TO_FLT32" (1, on![Evergreen Cayman: 0xA3], VECTOR, IntToFloat), "The half in the low 16 bits, as a float.";
    Ubyte0Flt "UBYTE0_FLT" (1, on![Evergreen Cayman: 0xA4], VECTOR, IntToFloat), "Byte 0 of a, as a float from 0 to 255.";
    Ubyte1Flt "UBYTE1_FLT" (1, on![Evergreen Cayman: 0xA5], VECTOR, IntToFloat), "Byte 1 of a, as a float from 0 to 255.";
    Ubyte2Flt "UBYTE2_FLT" (1, on![Evergreen Cayman: 0xA6], VECTOR, IntToFloat), "Byte 2 of a, as a float from 0 to 255.";
    Ubyte3Flt "UBYTE3_FLT" (1, on![Evergreen Cayman: 0xA7], VECTOR, IntToFloat), "Byte 3 of a, as a float from 0 to 255.";
    // Comparisons and selection
    Sete "SETE" (2, on![R700 Evergreen Cayman: 0x08], ANY, Float), "1.0 if a == b, else 0.0.";
    Setgt "SETGT" (2, on![R700 Evergreen Cayman: 0x09], ANY, Float), "1.0 if a > b, else 0.0.";
    Setge "SETGE" (2, on![R700 Evergreen Cayman: 0x0A], ANY, Float), "1.0 if a >= b, else 0.0.";
    Setne "SETNE" (2, on![R700 Evergreen Cayman: 0x0B], ANY, Float), "1.0 if a != b, else 0.0.";
    SeteDx10 "SETE_DX10" (2, on![R700 Evergreen Cayman: 0x0C], ANY, FloatToInt), "All ones if a == b as floats, else zero.";
    SetgtDx10 "SETGT_DX10" (2, on![R700 Evergreen Cayman: 0x0D], ANY, FloatToInt), "All ones if a > b as floats, else zero.";
    SetgeDx10 "SETGE_DX10" (2, on![R700 Evergreen Cayman: 0x0E], ANY, FloatToInt), "All ones if a >= b as floats, else zero.";
    SetneDx10 "SETNE_DX10" (2, on![R700 Evergreen Cayman: 0x0F], ANY, FloatToInt), "All ones if a != b as floats, else zero.";
    SeteInt "SETE_INT" (2, on![R700 Evergreen Cayman: 0x3A], ANY, Int), "All ones if a == b as signed integers, else zero.";
    SetgtInt "SETGT_INT" (2, on![R700 Evergreen Cayman: 0x3B], ANY, Int), "All ones if a > b as signed integers, else zero.";
    SetgeInt "SETGE_INT" (2, on![R700 Evergreen Cayman: 0x3C], ANY, Int), "All ones if a >= b as signed integers, else zero.";
    SetneInt "SETNE_INT" (2, on![R700 Evergreen Cayman: 0x3D], ANY, Int), "All ones if a != b as signed integers, else zero.";
    SetgtUint "SETGT_UINT" (2, on![R700 Evergreen Cayman: 0x3E], ANY, Int), "All ones if a > b as unsigned integers, else zero.";
    SetgeUint "SETGE_UINT" (2, on![R700 Evergreen Cayman: 0x3F], ANY, Int), "All ones if a >= b as unsigned integers, else zero.";
    Cnde "CNDE" (3, on![R700: 0x18, Evergreen Cayman: 0x19], ANY, Float), "b if a == 0.0, else c.";
    Cndgt "CNDGT" (3, on![R700: 0x19, Evergreen Cayman: 0x1A], ANY, Float), "b if a > 0.0, else c.";
    Cndge "CNDGE" (3, on![R700: 0x1A, Evergreen Cayman: 0x1B], ANY, Float), "b if a >= 0.0, else c.";
    CndeInt "CNDE_INT" (3, on![R700 Evergreen Cayman: 0x1C], ANY, Int), "b if the signed integer a == 0, else c.";
    CndgtInt "CNDGT_INT" (3, on![R700 Evergreen Cayman: 0x1D], ANY, Int), "b if the signed integer a > 0, else c.";
    CndgeInt "CNDGE_INT" (3, on![R700 Evergreen Cayman: 0x1E], ANY, Int), "b if the signed integer a >= 0, else c.";
    // Predicates
    PredSete "PRED_SETE" (2, on![R700 Evergreen Cayman: 0x20], ANY, FloatToInt), "Keeps active the lanes where a == b as floats.";
    PredSetgt "PRED_SETGT" (2, on![R700 Evergreen Cayman: 0x21], ANY, FloatToInt), "Keeps active the lanes where a > b as floats.";
    PredSetge "PRED_SETGE" (2, on![R700 Evergreen Cayman: 0x22], ANY, FloatToInt), "Keeps active the lanes where a >= b as floats.";
    PredSetne "PRED_SETNE" (2, on![R700 Evergreen Cayman: 0x23], ANY, FloatToInt), "Keeps active the lanes where a != b as floats.";
    PredSeteInt "PRED_SETE_INT" (2, on![R700 Evergreen Cayman: 0x42], ANY, Int), "Keeps active the lanes where a == b as signed integers.";
    PredSetgtInt "PRED_SETGT_INT" (2, on![R700 Evergreen Cayman: 0x43], ANY, Int), "Keeps active the lanes where a > b as signed integers.";
    PredSetgeInt "PRED_SETGE_INT" (2, on![R700 Evergreen Cayman: 0x44], ANY, Int), "Keeps active the lanes where a >= b as signed integers.";
    PredSetneInt "PRED_SETNE_INT" (2, on![R700 Evergreen Cayman: 0x45], ANY, Int), "Keeps active the lanes where a != b as signed integers.";
    PredSetgtUint "PRED_SETGT_UINT" (2, on![R700 Evergreen Cayman: 0x1E], ANY, Int), "Keeps active the lanes where a > b as unsigned integers.";
    PredSetgeUint "PRED_SETGE_UINT" (2, on![R700 Evergreen Cayman: 0x1F], ANY, Int), "Keeps active the lanes where a >= b as unsigned integers.";
    // Discarding pixels
    Kille "KILLE" (2, on![R700 Evergreen Cayman: 0x2C], ANY, FloatToInt), "Discards the pixels where a == b as floats.";
    Killgt "KILLGT" (2, on![R700 Evergreen Cayman: 0x2D], ANY, FloatToInt), "Discards the pixels where a > b as floats.";
    Killge "KILLGE" (2, on![R700 Evergreen Cayman: 0x2E], ANY, FloatToInt), "Discards the pixels where a >= b as floats.";
    Killne "KILLNE" (2, on![R700 Evergreen Cayman: 0x2F], ANY, FloatToInt), "Discards the pixels where a != b as floats.";
    KilleInt "KILLE_INT" (2, on![R700 Evergreen Cayman: 0x46], ANY, Int), "Discards the pixels where a == b as signed integers.";
    KillgtInt "KILLGT_INT" (2, on![R700 Evergreen Cayman: 0x47], ANY, Int), "Discards the pixels where a > b as signed integers.";
    KillgeInt "KILLGE_INT" (2, on![R700 Evergreen Cayman: 0x48], ANY, Int), "Discards the pixels where a >= b as signed integers.";
    KillneInt "KILLNE_INT" (2, on![R700 Evergreen Cayman: 0x49], ANY, Int), "Discards the pixels where a != b as signed integers.";
    KillgtUint "KILLGT_UINT" (2, on![R700 Evergreen Cayman: 0x40], ANY, Int), "Discards the pixels where a > b as unsigned integers.";
    KillgeUint "KILLGE_UINT" (2, on![R700 Evergreen Cayman: 0x41], ANY, Int), "Discards the pixels where a >= b as unsigned integers.";
    // Addressing and shared memory
    MovaInt "MOVA_INT" (1, on![R700: 0x18, Evergreen Cayman: 0xCC], VECTOR, Int), "Loads the address register AR, or on Cayman an index register.";
    MovaFloor "MOVA_FLOOR" (1, on![R700: 0x16], VECTOR, FloatToInt), "Loads the address register AR with floor(a).";
    SetCfIdx0 "SET_CF_IDX0" (0, on![Evergreen: 0x58], ANY, Int), "Copies AR to index register 0, for later clauses.";
    SetCfIdx1 "SET_CF_IDX1" (0, on![Evergreen: 0x59], ANY, Int), "Copies AR to index register 1, for later clauses.";
    GroupBarrier "GROUP_BARRIER" (0, on![Evergreen Cayman: 0x54], ANY, Int), "Waits for the other waves of the work group.";
    LdsIdxOp "LDS_IDX_OP" (3, on![Evergreen Cayman: 0x11], VECTOR, Int), "An operation on local data share memory.";
    // Doubles, which take a pair of slots for each value
    Add64 "ADD_64" (2, on![R700: 0x17, Evergreen Cayman: 0xCB], VECTOR, Float), "a + b, on doubles.";
    Mul64 "MUL_64" (2, on![R700: 0x1B, Evergreen Cayman: 0xCA], FOUR, Float), "a * b, on doubles.";
    Fma64 "FMA_64" (3, on![Evergreen Cayman: 0x0A], FOUR, Float), "a * b + c, on doubles.";
    Min64 "MIN_64" (2, on![Evergreen Cayman: 0xBC], VECTOR, Float), "The lesser, on doubles.";
    Max64 "MAX_64" (2, on![Evergreen Cayman: 0xBD], VECTOR, Float), "The greater, on doubles.";
    Sete64 "SETE_64" (2, on![Evergreen Cayman: 0xB8], VECTOR, Float), "a == b, on doubles.";
    Setne64 "SETNE_64" (2, on![Evergreen Cayman: 0xB9], VECTOR, Float), "a != b, on doubles.";
    Setgt64 "SETGT_64" (2, on![Evergreen Cayman: 0xBA], VECTOR, Float), "a > b, on doubles.";
    Setge64 "SETGE_64" (2, on![Evergreen Cayman: 0xBB], VECTOR, Float), "a >= b, on doubles.";
    Fract64 "FRACT_64" (1, on![R700: 0x7B, Evergreen Cayman: 0xC6], VECTOR, Float), "a - floor(a), on doubles.";
    Frexp64 "FREXP_64" (1, on![R700: 0x07, Evergreen Cayman: 0xC4], VECTOR, Float), "Fraction and exponent, on doubles.";
    Ldexp64 "LDEXP_64" (2, on![R700: 0x7A, Evergreen Cayman: 0xC5], VECTOR, Float), "a * 2^b, on doubles.";
    Recip64 "RECIP_64" (2, on![Evergreen Cayman: 0x95], TRANS, Float), "1 / a, on doubles.";
    Recipsqrt64 "RECIPSQRT_64" (2, on![Evergreen Cayman: 0x97], TRANS, Float), "1 / sqrt(a), on doubles.";
    Sqrt64 "SQRT_64" (2, on![Evergreen Cayman: 0x99], TRANS, Float), "The square root, on doubles.";
    Flt64ToFlt32 "FLT64_TO_FLT32" (1, on![R700: 0x1C, Evergreen Cayman: 0xCD], VECTOR, Float), "Double to float.";
    Flt32ToFlt64 "FLT32_TO_FLT64" (1, on![R700: 0x1D, Evergreen Cayman: 0xCE], VECTOR, Float), "Float to double.";
    }
}

impl AluOp {
    pub fn source_count(self) -> usize {
        self.row().0
    }

    /// Three-source instructions have no room for `abs`, an output scale or a write mask.
    pub fn has_three_sources(self) -> bool {
        self.source_count() == 3
    }

    pub fn encoding(self, chip: &Chip) -> Option<u32> {
        self.row().1[chip.generation as usize]
    }

    pub fn exists_on(self, chip: &Chip) -> bool {
        self.encoding(chip).is_some()
    }

    pub fn unit(self, chip: &Chip) -> Unit {
        let unit = self.row().2[chip.generation as usize];
        unit.filter(|_| self.exists_on(chip)).unwrap_or(Absent)
    }

    pub fn takes_floats(self) -> bool {
        matches!(self.row().3, Float | FloatToInt)
    }

    pub fn gives_float(self) -> bool {
        matches!(self.row().3, Float | IntToFloat)
    }

    /// Whether it is a `PRED_SET*`. These are neighbours in the table, and so are the kills.
    pub fn is_predicate(self) -> bool {
        (AluOp::PredSete as u8..=AluOp::PredSetgeUint as u8).contains(&(self as u8))
    }

    pub fn is_kill(self) -> bool {
        (AluOp::Kille as u8..=AluOp::KillgeUint as u8).contains(&(self as u8))
    }

    /// Four slots make one result between them, which the next group finds in `PV.x` whichever slot
    /// writes it.
    pub fn is_reduction(self) -> bool {
        matches!(self, AluOp::Dot4 | AluOp::Dot4Ieee | AluOp::Max4)
    }

    /// Whether it reads or gives doubles. These are neighbours in the table too.
    ///
    /// Its last slot reads the low dwords of the sources, and the others the high ones. The first
    /// slot gives the low dword of the result, and the second the high one. Only a reciprocal or a
    /// root reads both dwords in each slot, as its two sources.
    pub fn is_double(self) -> bool {
        (AluOp::Add64 as u8..=AluOp::Flt32ToFlt64 as u8).contains(&(self as u8))
    }

    /// Interpolation reads its barycentrics in a fixed cycle, so it allows one bank swizzle only.
    pub fn forced_bank_swizzle(self) -> Option<u8> {
        matches!(self, AluOp::InterpXy | AluOp::InterpZw | AluOp::InterpX | AluOp::InterpZ)
            .then_some(5)
    }

    pub(crate) fn decode(chip: &Chip, three_sources: bool, code: u32) -> Option<AluOp> {
        Self::ALL
            .iter()
            .copied()
            .find(|op| op.has_three_sources() == three_sources && op.encoding(chip) == Some(code))
    }
}
