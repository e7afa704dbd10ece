//! Vector floating-point arithmetic, conversions and interpolation: one result for each lane.
//!
//! The columns are explained in the parent module.

macro_rules! vector_float_rows { ([$next:ident $($later:ident)*] $($rows:tt)*) => {
    $next! { [$($later)*] $($rows)*
    // 32-bit floats
    v_add_f32: Vop2 [Gfx8 Gfx9: 1, Gfx10_3 Gfx11 Gfx12: 3] (F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "a + b.";
    v_sub_f32: Vop2 [Gfx8 Gfx9: 2, Gfx10_3 Gfx11 Gfx12: 4] (F32 F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} swaps(v_subrev_f32) "a - b.";
    v_subrev_f32: Vop2 [Gfx8 Gfx9: 3, Gfx10_3 Gfx11 Gfx12: 5] (F32 F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} swaps(v_sub_f32) "b - a, for when the constant or SGPR is on the right.";
    v_mul_f32: Vop2 [Gfx8 Gfx9: 5, Gfx10_3 Gfx11 Gfx12: 8] (F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "a * b.";
    v_min_f32: Vop2 [Gfx8 Gfx9: 10, Gfx10_3 Gfx11: 15, Gfx12: 21 "v_min_num_f32"] (F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "The smaller operand; a NaN loses.";
    v_max_f32: Vop2 [Gfx8 Gfx9: 11, Gfx10_3 Gfx11: 16, Gfx12: 22 "v_max_num_f32"] (F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "The larger operand; a NaN loses.";
    v_mad_f32: Vop3 [Gfx8 Gfx9: 449] (F32 F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "a * b + c, rounded twice; flushes denormals.";
    v_fma_f32: Vop3 [Gfx8 Gfx9: 459, Gfx10_3: 331, Gfx11 Gfx12: 531] (F32 F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "a * b + c, rounded once.";
    v_mac_f32: Vop2 [Gfx8 Gfx9: 22] (F32 F32 F32) -> (F32) Valu {COMMUTES TIED CLAMP OMOD NEG_ABS} "Adds a * b to the destination, rounding twice.";
    v_madmk_f32: Vop2 [Gfx8 Gfx9: 23] (F32 F32 F32) -> (F32) Valu {LITERAL_1} "a * literal + c, rounded twice.";
    v_madak_f32: Vop2 [Gfx8 Gfx9: 24] (F32 F32 F32) -> (F32) Valu {COMMUTES LITERAL_2} "a * b + literal, rounded twice.";
    v_fmac_f32: Vop2 [Gfx10_3 Gfx11 Gfx12: 43] (F32 F32 F32) -> (F32) Valu {COMMUTES TIED CLAMP OMOD NEG_ABS} "Adds a * b to the destination, rounding once.";
    v_fmamk_f32: Vop2 [Gfx10_3 Gfx11 Gfx12: 44] (F32 F32 F32) -> (F32) Valu {LITERAL_1} "a * literal + c, rounded once.";
    v_fmaak_f32: Vop2 [Gfx10_3 Gfx11 Gfx12: 45] (F32 F32 F32) -> (F32) Valu {COMMUTES LITERAL_2} "a * b + literal, rounded once.";
    v_min3_f32: Vop3 [Gfx8 Gfx9: 464, Gfx10_3: 337, Gfx11: 537, Gfx12: 553 "v_min3_num_f32"] (F32 F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "The smallest of three.";
    v_max3_f32: Vop3 [Gfx8 Gfx9: 467, Gfx10_3: 340, Gfx11: 540, Gfx12: 554 "v_max3_num_f32"] (F32 F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "The largest of three.";
    v_med3_f32: Vop3 [Gfx8 Gfx9: 470, Gfx10_3: 343, Gfx11: 543, Gfx12: 561 "v_med3_num_f32"] (F32 F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "The middle one of three.";
    v_minmax_f32: Vop3 [Gfx11: 607, Gfx12: 616 "v_minmax_num_f32"] (F32 F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "max(min(a, b), c).";
    v_maxmin_f32: Vop3 [Gfx11: 606, Gfx12: 617 "v_maxmin_num_f32"] (F32 F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "min(max(a, b), c).";
    v_fract_f32: Vop1 [Gfx8 Gfx9: 27, Gfx10_3 Gfx11 Gfx12: 32] (F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} "a - floor(a).";
    v_trunc_f32: Vop1 [Gfx8 Gfx9: 28, Gfx10_3 Gfx11 Gfx12: 33] (F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} "Rounds towards zero.";
    v_ceil_f32: Vop1 [Gfx8 Gfx9: 29, Gfx10_3 Gfx11 Gfx12: 34] (F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} "Rounds up.";
    v_floor_f32: Vop1 [Gfx8 Gfx9: 31, Gfx10_3 Gfx11 Gfx12: 36] (F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} "Rounds down.";
    v_rndne_f32: Vop1 [Gfx8 Gfx9: 30, Gfx10_3 Gfx11 Gfx12: 35] (F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} "Rounds to the nearest integer, ties to even.";
    v_frexp_mant_f32: Vop1 [Gfx8 Gfx9: 52, Gfx10_3 Gfx11 Gfx12: 64] (F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} "The significand, scaled into [0.5, 1).";
    v_frexp_exp_i32_f32: Vop1 [Gfx8 Gfx9: 51, Gfx10_3 Gfx11 Gfx12: 63] (F32) -> (I32) Valu {CLAMP NEG_ABS} "The exponent that goes with the significand in [0.5, 1).";
    v_ldexp_f32: Vop3 [Gfx8 Gfx9: 648, Gfx10_3: 866, Gfx11 Gfx12: 796] (F32 I32) -> (F32) Valu {CLAMP OMOD NEG_ABS} "a * 2^b.";
    v_exp_f32: Vop1 [Gfx8 Gfx9: 32, Gfx10_3 Gfx11 Gfx12: 37] (F32) -> (F32) Transcendental {CLAMP OMOD NEG_ABS} "2^a.";
    v_log_f32: Vop1 [Gfx8 Gfx9: 33, Gfx10_3 Gfx11 Gfx12: 39] (F32) -> (F32) Transcendental {CLAMP OMOD NEG_ABS} "The base-2 logarithm.";
    v_rcp_f32: Vop1 [Gfx8 Gfx9: 34, Gfx10_3 Gfx11 Gfx12: 42] (F32) -> (F32) Transcendental {CLAMP OMOD NEG_ABS} "1 / a.";
    v_rsq_f32: Vop1 [Gfx8 Gfx9: 36, Gfx10_3 Gfx11 Gfx12: 46] (F32) -> (F32) Transcendental {CLAMP OMOD NEG_ABS} "1 / sqrt(a).";
    v_sqrt_f32: Vop1 [Gfx8 Gfx9: 39, Gfx10_3 Gfx11 Gfx12: 51] (F32) -> (F32) Transcendental {CLAMP OMOD NEG_ABS} "The square root.";
    v_sin_f32: Vop1 [Gfx8 Gfx9: 41, Gfx10_3 Gfx11 Gfx12: 53] (F32) -> (F32) Transcendental {CLAMP OMOD NEG_ABS} "The sine of an angle in whole turns.";
    v_cos_f32: Vop1 [Gfx8 Gfx9: 42, Gfx10_3 Gfx11 Gfx12: 54] (F32) -> (F32) Transcendental {CLAMP OMOD NEG_ABS} "The cosine of an angle in whole turns.";

    // 16-bit floats
    v_add_f16: Vop2 [Gfx8 Gfx9: 31, Gfx10_3 Gfx11 Gfx12: 50] (F16 F16) -> (F16) Valu {COMMUTES CLAMP OMOD NEG_ABS} "a + b.";
    v_sub_f16: Vop2 [Gfx8 Gfx9: 32, Gfx10_3 Gfx11 Gfx12: 51] (F16 F16) -> (F16) Valu {CLAMP OMOD NEG_ABS} swaps(v_subrev_f16) "a - b.";
    v_subrev_f16: Vop2 [Gfx8 Gfx9: 33, Gfx10_3 Gfx11 Gfx12: 52] (F16 F16) -> (F16) Valu {CLAMP OMOD NEG_ABS} swaps(v_sub_f16) "b - a, for when the constant or SGPR is on the right.";
    v_mul_f16: Vop2 [Gfx8 Gfx9: 34, Gfx10_3 Gfx11 Gfx12: 53] (F16 F16) -> (F16) Valu {COMMUTES CLAMP OMOD NEG_ABS} "a * b.";
    v_min_f16: Vop2 [Gfx8 Gfx9: 46, Gfx10_3 Gfx11: 58, Gfx12: 48 "v_min_num_f16"] (F16 F16) -> (F16) Valu {COMMUTES CLAMP OMOD NEG_ABS} "The smaller operand; a NaN loses.";
    v_max_f16: Vop2 [Gfx8 Gfx9: 45, Gfx10_3 Gfx11: 57, Gfx12: 49 "v_max_num_f16"] (F16 F16) -> (F16) Valu {COMMUTES CLAMP OMOD NEG_ABS} "The larger operand; a NaN loses.";
    v_mad_f16: Vop3 [Gfx8: 490, Gfx9: 515] (F16 F16 F16) -> (F16) Valu {COMMUTES CLAMP OMOD NEG_ABS OPSEL} "a * b + c, rounded twice; flushes denormals.";
    v_fma_f16: Vop3 [Gfx8: 494, Gfx9: 518, Gfx10_3: 843, Gfx11 Gfx12: 584] (F16 F16 F16) -> (F16) Valu {COMMUTES CLAMP OMOD NEG_ABS OPSEL} "a * b + c, rounded once.";
    v_mac_f16: Vop2 [Gfx8 Gfx9: 35] (F16 F16 F16) -> (F16) Valu {COMMUTES TIED CLAMP OMOD NEG_ABS} "Adds a * b to the destination, rounding twice.";
    v_madmk_f16: Vop2 [Gfx8 Gfx9: 36] (F16 F16 F16) -> (F16) Valu {LITERAL_1} "a * literal + c, rounded twice.";
    v_madak_f16: Vop2 [Gfx8 Gfx9: 37] (F16 F16 F16) -> (F16) Valu {COMMUTES LITERAL_2} "a * b + literal, rounded twice.";
    v_fmac_f16: Vop2 [Gfx10_3 Gfx11 Gfx12: 54] (F16 F16 F16) -> (F16) Valu {COMMUTES TIED CLAMP OMOD NEG_ABS OPSEL_GFX11} "Adds a * b to the destination, rounding once.";
    v_fmamk_f16: Vop2 [Gfx10_3 Gfx11 Gfx12: 55] (F16 F16 F16) -> (F16) Valu {LITERAL_1} "a * literal + c, rounded once.";
    v_fmaak_f16: Vop2 [Gfx10_3 Gfx11 Gfx12: 56] (F16 F16 F16) -> (F16) Valu {COMMUTES LITERAL_2} "a * b + literal, rounded once.";
    v_min3_f16: Vop3 [Gfx9: 500, Gfx10_3: 849, Gfx11: 585, Gfx12: 555 "v_min3_num_f16"] (F16 F16 F16) -> (F16) Valu {COMMUTES CLAMP OMOD NEG_ABS OPSEL} "The smallest of three.";
    v_max3_f16: Vop3 [Gfx9: 503, Gfx10_3: 852, Gfx11: 588, Gfx12: 556 "v_max3_num_f16"] (F16 F16 F16) -> (F16) Valu {COMMUTES CLAMP OMOD NEG_ABS OPSEL} "The largest of three.";
    v_med3_f16: Vop3 [Gfx9: 506, Gfx10_3: 855, Gfx11: 591, Gfx12: 562 "v_med3_num_f16"] (F16 F16 F16) -> (F16) Valu {COMMUTES CLAMP OMOD NEG_ABS OPSEL} "The middle one of three.";
    v_minmax_f16: Vop3 [Gfx11: 609, Gfx12: 618 "v_minmax_num_f16"] (F16 F16 F16) -> (F16) Valu {COMMUTES CLAMP OMOD NEG_ABS} "max(min(a, b), c).";
    v_maxmin_f16: Vop3 [Gfx11: 608, Gfx12: 619 "v_maxmin_num_f16"] (F16 F16 F16) -> (F16) Valu {COMMUTES CLAMP OMOD NEG_ABS} "min(max(a, b), c).";
    v_fract_f16: Vop1 [Gfx8 Gfx9: 72, Gfx10_3 Gfx11 Gfx12: 95] (F16) -> (F16) Valu {CLAMP OMOD NEG_ABS} "a - floor(a).";
    v_trunc_f16: Vop1 [Gfx8 Gfx9: 70, Gfx10_3 Gfx11 Gfx12: 93] (F16) -> (F16) Valu {CLAMP OMOD NEG_ABS} "Rounds towards zero.";
    v_ceil_f16: Vop1 [Gfx8 Gfx9: 69, Gfx10_3 Gfx11 Gfx12: 92] (F16) -> (F16) Valu {CLAMP OMOD NEG_ABS} "Rounds up.";
    v_floor_f16: Vop1 [Gfx8 Gfx9: 68, Gfx10_3 Gfx11 Gfx12: 91] (F16) -> (F16) Valu {CLAMP OMOD NEG_ABS} "Rounds down.";
    v_rndne_f16: Vop1 [Gfx8 Gfx9: 71, Gfx10_3 Gfx11 Gfx12: 94] (F16) -> (F16) Valu {CLAMP OMOD NEG_ABS} "Rounds to the nearest integer, ties to even.";
    v_frexp_mant_f16: Vop1 [Gfx8 Gfx9: 66, Gfx10_3 Gfx11 Gfx12: 89] (F16) -> (F16) Valu {CLAMP OMOD NEG_ABS} "The significand, scaled into [0.5, 1).";
    v_frexp_exp_i16_f16: Vop1 [Gfx8 Gfx9: 67, Gfx10_3 Gfx11 Gfx12: 90] (F16) -> (I16) Valu {CLAMP OMOD NEG_ABS} "The exponent that goes with the significand in [0.5, 1).";
    v_ldexp_f16: Vop2 [Gfx8 Gfx9: 51, Gfx10_3 Gfx11 Gfx12: 59] (F16 I32) -> (F16) Valu {CLAMP OMOD NEG_ABS} "a * 2^b.";
    v_exp_f16: Vop1 [Gfx8 Gfx9: 65, Gfx10_3 Gfx11 Gfx12: 88] (F16) -> (F16) Transcendental {CLAMP OMOD NEG_ABS} "2^a.";
    v_log_f16: Vop1 [Gfx8 Gfx9: 64, Gfx10_3 Gfx11 Gfx12: 87] (F16) -> (F16) Transcendental {CLAMP OMOD NEG_ABS} "The base-2 logarithm.";
    v_rcp_f16: Vop1 [Gfx8 Gfx9: 61, Gfx10_3 Gfx11 Gfx12: 84] (F16) -> (F16) Transcendental {CLAMP OMOD NEG_ABS} "1 / a.";
    v_rsq_f16: Vop1 [Gfx8 Gfx9: 63, Gfx10_3 Gfx11 Gfx12: 86] (F16) -> (F16) Transcendental {CLAMP OMOD NEG_ABS} "1 / sqrt(a).";
    v_sqrt_f16: Vop1 [Gfx8 Gfx9: 62, Gfx10_3 Gfx11 Gfx12: 85] (F16) -> (F16) Transcendental {CLAMP OMOD NEG_ABS} "The square root.";
    v_sin_f16: Vop1 [Gfx8 Gfx9: 73, Gfx10_3 Gfx11 Gfx12: 96] (F16) -> (F16) Transcendental {CLAMP OMOD NEG_ABS} "The sine of an angle in whole turns.";
    v_cos_f16: Vop1 [Gfx8 Gfx9: 74, Gfx10_3 Gfx11 Gfx12: 97] (F16) -> (F16) Transcendental {CLAMP OMOD NEG_ABS} "The cosine of an angle in whole turns.";
    v_rcp_iflag_f32: Vop1 [Gfx8 Gfx9: 35, Gfx10_3 Gfx11 Gfx12: 43] (F32) -> (F32) Transcendental {CLAMP OMOD NEG_ABS} "1 / a, as the first step of an integer division.";

    // Products in which zero times anything is zero
    v_mul_legacy_f32: Vop2 [Gfx8 Gfx9: 4, Gfx10_3: 7, Gfx11 Gfx12: 7 "v_mul_dx9_zero_f32"] (F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "a * b, where zero times anything is zero.";
    v_mad_legacy_f32: Vop3 [Gfx8 Gfx9: 448] (F32 F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "a * b + c, where zero times anything is zero.";
    v_fma_legacy_f32: Vop3 [Gfx10_3: 320, Gfx11 Gfx12: 521 "v_fma_dx9_zero_f32"] (F32 F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "Fused a * b + c, where zero times anything is zero.";
    v_fmac_legacy_f32: Vop2 [Gfx10_3: 6, Gfx11: 6 "v_fmac_dx9_zero_f32"] (F32 F32 F32) -> (F32) Valu {COMMUTES TIED CLAMP OMOD NEG_ABS} "Adds a * b to the destination; zero times anything is zero.";

    // Cube maps
    v_cubeid_f32: Vop3 [Gfx8 Gfx9: 452, Gfx10_3: 324, Gfx11 Gfx12: 524] (F32 F32 F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} "The cube face that direction (a, b, c) hits.";
    v_cubesc_f32: Vop3 [Gfx8 Gfx9: 453, Gfx10_3: 325, Gfx11 Gfx12: 525] (F32 F32 F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} "The s coordinate on the cube face, before division.";
    v_cubetc_f32: Vop3 [Gfx8 Gfx9: 454, Gfx10_3: 326, Gfx11 Gfx12: 526] (F32 F32 F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} "The t coordinate on the cube face, before division.";
    v_cubema_f32: Vop3 [Gfx8 Gfx9: 455, Gfx10_3: 327, Gfx11 Gfx12: 527] (F32 F32 F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} "Twice the direction's major axis.";

    // Conversions
    v_cvt_f32_i32: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 5] (I32) -> (F32) Valu {CLAMP OMOD} "Converts a signed integer to a float.";
    v_cvt_f32_u32: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 6] (U32) -> (F32) Valu {CLAMP OMOD} "Converts an unsigned integer to a float.";
    v_cvt_u32_f32: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 7] (F32) -> (U32) Valu {CLAMP OMOD NEG_ABS} "Converts a float to an unsigned integer.";
    v_cvt_i32_f32: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 8] (F32) -> (I32) Valu {CLAMP OMOD NEG_ABS} "Converts a float to a signed integer.";
    v_cvt_f16_f32: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 10] (F32) -> (F16) Valu {CLAMP OMOD NEG_ABS} "Converts a float to a half.";
    v_cvt_f32_f16: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 11] (F16) -> (F32) Valu {CLAMP OMOD NEG_ABS} "Converts a half to a float.";
    v_cvt_f16_u16: Vop1 [Gfx8 Gfx9: 57, Gfx10_3 Gfx11 Gfx12: 80] (U16) -> (F16) Valu {CLAMP OMOD} "Converts an unsigned 16-bit integer to a half.";
    v_cvt_f16_i16: Vop1 [Gfx8 Gfx9: 58, Gfx10_3 Gfx11 Gfx12: 81] (I16) -> (F16) Valu {CLAMP OMOD} "Converts a signed 16-bit integer to a half.";
    v_cvt_u16_f16: Vop1 [Gfx8 Gfx9: 59, Gfx10_3 Gfx11 Gfx12: 82] (F16) -> (U16) Valu {CLAMP OMOD NEG_ABS} "Converts a half to an unsigned 16-bit integer.";
    v_cvt_i16_f16: Vop1 [Gfx8 Gfx9: 60, Gfx10_3 Gfx11 Gfx12: 83] (F16) -> (I16) Valu {CLAMP OMOD NEG_ABS} "Converts a half to a signed 16-bit integer.";
    v_cvt_i32_i16: Vop1 [Gfx11 Gfx12: 106] (I16) -> (I32) Valu {} "Converts a signed 16-bit integer to a signed integer.";
    v_cvt_u32_u16: Vop1 [Gfx11 Gfx12: 107] (U16) -> (U32) Valu {} "Converts an unsigned 16-bit integer to an unsigned integer.";
    v_cvt_rpi_i32_f32: Vop1 [Gfx8 Gfx9 Gfx10_3: 12, Gfx11 Gfx12: 12 "v_cvt_nearest_i32_f32"] (F32) -> (I32) Valu {CLAMP NEG_ABS} "floor(a + 0.5) as an integer.";
    v_cvt_flr_i32_f32: Vop1 [Gfx8 Gfx9 Gfx10_3: 13, Gfx11 Gfx12: 13 "v_cvt_floor_i32_f32"] (F32) -> (I32) Valu {CLAMP NEG_ABS} "floor(a) as an integer.";
    v_cvt_off_f32_i4: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 14] (I32) -> (F32) Valu {CLAMP OMOD} "A signed 4-bit number of sixteenths as a float.";
    v_cvt_f32_ubyte0: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 17] (U32) -> (F32) Valu {CLAMP OMOD} "Converts byte 0 to a float.";
    v_cvt_f32_ubyte1: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 18] (U32) -> (F32) Valu {CLAMP OMOD} "Converts byte 1 to a float.";
    v_cvt_f32_ubyte2: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 19] (U32) -> (F32) Valu {CLAMP OMOD} "Converts byte 2 to a float.";
    v_cvt_f32_ubyte3: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 20] (U32) -> (F32) Valu {CLAMP OMOD} "Converts byte 3 to a float.";
    v_cvt_pkrtz_f16_f32: Vop2 [Gfx8 Gfx9: 662, Gfx10_3: 47, Gfx11 Gfx12: 47 "v_cvt_pk_rtz_f16_f32"] (F32 F32) -> (PkF16) Valu {CLAMP OMOD NEG_ABS} "Packs two floats as halves, rounding towards zero.";
    v_cvt_pknorm_i16_f32: Vop3 [Gfx8 Gfx9: 660, Gfx10_3: 872, Gfx11 Gfx12: 801 "v_cvt_pk_norm_i16_f32"] (F32 F32) -> (B32) Valu {CLAMP NEG_ABS} "Packs two values as signed normalised 16-bit numbers.";
    v_cvt_pknorm_i16_f16: Vop3 [Gfx9: 665, Gfx10_3: 786, Gfx11 Gfx12: 786 "v_cvt_pk_norm_i16_f16"] (F16 F16) -> (B32) Valu {CLAMP NEG_ABS OPSEL} "Packs two values as signed normalised 16-bit numbers.";
    v_cvt_pk_i16_i32: Vop3 [Gfx8 Gfx9: 664, Gfx10_3: 875, Gfx11 Gfx12: 804] (I32 I32) -> (B32) Valu {} "Packs two signed integers into 16 bits each, saturating.";
    v_cvt_pknorm_u16_f32: Vop3 [Gfx8 Gfx9: 661, Gfx10_3: 873, Gfx11 Gfx12: 802 "v_cvt_pk_norm_u16_f32"] (F32 F32) -> (B32) Valu {CLAMP NEG_ABS} "Packs two values as unsigned normalised 16-bit numbers.";
    v_cvt_pknorm_u16_f16: Vop3 [Gfx9: 666, Gfx10_3: 787, Gfx11 Gfx12: 787 "v_cvt_pk_norm_u16_f16"] (F16 F16) -> (B32) Valu {CLAMP NEG_ABS OPSEL} "Packs two values as unsigned normalised 16-bit numbers.";
    v_cvt_pk_u16_u32: Vop3 [Gfx8 Gfx9: 663, Gfx10_3: 874, Gfx11 Gfx12: 803] (U32 U32) -> (B32) Valu {} "Packs two unsigned integers into 16 bits each, saturating.";
    v_cvt_pk_u8_f32: Vop3 [Gfx8 Gfx9: 477, Gfx10_3: 350, Gfx11 Gfx12: 550] (F32 U32 B32) -> (B32) Valu {CLAMP NEG_ABS} "Converts a to a byte and puts it in byte b of c.";
    v_pack_b32_f16: Vop3 [Gfx9: 672, Gfx10_3 Gfx11 Gfx12: 785] (F16 F16) -> (B32) Valu {CLAMP NEG_ABS OPSEL} "Joins two halves.";

    // Two halves at once, and mixed precision
    v_pk_add_f16: Vop3p [Gfx9 Gfx10_3 Gfx11 Gfx12: 15] (PkF16 PkF16) -> (PkF16) Valu {COMMUTES CLAMP NEG_ABS} "Adds two pairs of halves.";
    v_pk_mul_f16: Vop3p [Gfx9 Gfx10_3 Gfx11 Gfx12: 16] (PkF16 PkF16) -> (PkF16) Valu {COMMUTES CLAMP NEG_ABS} "Multiplies two pairs of halves.";
    v_pk_min_f16: Vop3p [Gfx9 Gfx10_3 Gfx11: 17, Gfx12: 27 "v_pk_min_num_f16"] (PkF16 PkF16) -> (PkF16) Valu {COMMUTES CLAMP NEG_ABS} "Takes the smaller of two pairs of halves.";
    v_pk_max_f16: Vop3p [Gfx9 Gfx10_3 Gfx11: 18, Gfx12: 28 "v_pk_max_num_f16"] (PkF16 PkF16) -> (PkF16) Valu {COMMUTES CLAMP NEG_ABS} "Takes the larger of two pairs of halves.";
    v_pk_fma_f16: Vop3p [Gfx9 Gfx10_3 Gfx11 Gfx12: 14] (PkF16 PkF16 PkF16) -> (PkF16) Valu {COMMUTES CLAMP NEG_ABS} "a * b + c on pairs of halves.";
    v_pk_fmac_f16: Vop2 [Gfx10_3 Gfx11 Gfx12: 60] (PkF16 PkF16 PkF16) -> (PkF16) Valu {COMMUTES TIED SHORT_ONLY} "Adds a * b to a pair of halves in place.";
    v_fma_mix_f32: Vop3p [Gfx9: 32 "v_mad_mix_f32", Gfx10_3 Gfx11 Gfx12: 32] (F32 F32 F32) -> (F32) Valu {COMMUTES MIX CLAMP NEG_ABS} "a * b + c, where each operand may be a half.";
    v_fma_mixlo_f16: Vop3p [Gfx9: 33 "v_mad_mixlo_f16", Gfx10_3 Gfx11 Gfx12: 33] (F32 F32 F32) -> (F16) Valu {COMMUTES MIX MERGES CLAMP NEG_ABS} "a * b + c of floats or halves, into the low half.";
    v_fma_mixhi_f16: Vop3p [Gfx9: 34 "v_mad_mixhi_f16", Gfx10_3 Gfx11 Gfx12: 34] (F32 F32 F32) -> (F16) Valu {COMMUTES MIX MERGES CLAMP NEG_ABS} "a * b + c of floats or halves, into the high half.";
    v_dot2_f32_f16: Vop3p [Gfx10_3 Gfx11 Gfx12: 19] (PkF16 PkF16 F32) -> (F32) Valu {COMMUTES CLAMP NEG_ABS} "The dot product of two pairs of halves, plus c.";

    // Interpolation
    v_interp_p1_f32: Vintrp [Gfx8 Gfx9 Gfx10_3: 0] (F32) -> (F32) Valu {READS_M0} "First step of interpolating an attribute: P0 + i * P10.";
    v_interp_p2_f32: Vintrp [Gfx8 Gfx9 Gfx10_3: 1] (F32 F32) -> (F32) Valu {READS_M0 TIED} "Second step of interpolating an attribute: adds j * P20.";
    v_interp_mov_f32: Vintrp [Gfx8 Gfx9 Gfx10_3: 2] () -> (F32) Valu {READS_M0} "Reads one vertex's value of an attribute, as flat inputs do.";
    lds_param_load: Ldsdir [Gfx11: 0, Gfx12: 0 "ds_param_load"] () -> (F32) Lds {READS_M0} "Loads an attribute's P0, P10 and P20 into the first three lanes of each quad.";
    v_interp_p10_f32_inreg: Vinterp [Gfx11 Gfx12: 0 "v_interp_p10_f32"] (F32 F32 F32) -> (F32) Valu {} "P10 * i + P0, with P10 and P0 taken from the quad's lanes.";
    v_interp_p2_f32_inreg: Vinterp [Gfx11 Gfx12: 1 "v_interp_p2_f32"] (F32 F32 F32) -> (F32) Valu {} "P20 * j + c, with P20 taken from the quad's third lane.";
    v_interp_p10_f16_f32_inreg: Vinterp [Gfx11 Gfx12: 2 "v_interp_p10_f16_f32"] (F32 F32 F32) -> (F32) Valu {} "The first step of interpolating a 16-bit attribute.";
    v_interp_p2_f16_f32_inreg: Vinterp [Gfx11 Gfx12: 3 "v_interp_p2_f16_f32"] (F32 F32 F32) -> (F32) Valu {} "The second step of interpolating a 16-bit attribute.";
    v_interp_p10_rtz_f16_f32_inreg: Vinterp [Gfx11 Gfx12: 4 "v_interp_p10_rtz_f16_f32"] (F32 F32 F32) -> (F32) Valu {} "The first step for a 16-bit attribute, rounding towards zero.";
    v_interp_p2_rtz_f16_f32_inreg: Vinterp [Gfx11 Gfx12: 5 "v_interp_p2_rtz_f16_f32"] (F32 F32 F32) -> (F32) Valu {} "The second step for a 16-bit attribute, rounding towards zero.";

    // Doubles
    v_add_f64: Vop2 [Gfx8 Gfx9: 640, Gfx10_3: 356, Gfx11: 807, Gfx12: 2] (F64 F64) -> (F64) Double {COMMUTES CLAMP OMOD NEG_ABS} "a + b, in double precision.";
    v_mul_f64: Vop2 [Gfx8 Gfx9: 641, Gfx10_3: 357, Gfx11: 808, Gfx12: 6] (F64 F64) -> (F64) Double {COMMUTES CLAMP OMOD NEG_ABS} "a * b, in double precision.";
    v_min_f64: Vop2 [Gfx8 Gfx9: 642, Gfx10_3: 358, Gfx11: 809, Gfx12: 13 "v_min_num_f64"] (F64 F64) -> (F64) Double {COMMUTES CLAMP OMOD NEG_ABS} "The smaller operand, in double precision.";
    v_max_f64: Vop2 [Gfx8 Gfx9: 643, Gfx10_3: 359, Gfx11: 810, Gfx12: 14 "v_max_num_f64"] (F64 F64) -> (F64) Double {COMMUTES CLAMP OMOD NEG_ABS} "The larger operand, in double precision.";
    v_fma_f64: Vop3 [Gfx8 Gfx9: 460, Gfx10_3: 332, Gfx11 Gfx12: 532] (F64 F64 F64) -> (F64) Double {COMMUTES CLAMP OMOD NEG_ABS} "a * b + c, in double precision.";
    v_fract_f64: Vop1 [Gfx8 Gfx9: 50, Gfx10_3 Gfx11 Gfx12: 62] (F64) -> (F64) Double {CLAMP OMOD NEG_ABS} "a - floor(a), in double precision.";
    v_trunc_f64: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 23] (F64) -> (F64) Double {CLAMP OMOD NEG_ABS} "Rounds towards zero, in double precision.";
    v_ceil_f64: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 24] (F64) -> (F64) Double {CLAMP OMOD NEG_ABS} "Rounds up, in double precision.";
    v_floor_f64: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 26] (F64) -> (F64) Double {CLAMP OMOD NEG_ABS} "Rounds down, in double precision.";
    v_rndne_f64: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 25] (F64) -> (F64) Double {CLAMP OMOD NEG_ABS} "Rounds to the nearest integer, in double precision.";
    v_rcp_f64: Vop1 [Gfx8 Gfx9: 37, Gfx10_3 Gfx11 Gfx12: 47] (F64) -> (F64) Double {CLAMP OMOD NEG_ABS} "Estimates 1 / a, in double precision.";
    v_rsq_f64: Vop1 [Gfx8 Gfx9: 38, Gfx10_3 Gfx11 Gfx12: 49] (F64) -> (F64) Double {CLAMP OMOD NEG_ABS} "Estimates 1 / sqrt(a), in double precision.";
    v_sqrt_f64: Vop1 [Gfx8 Gfx9: 40, Gfx10_3 Gfx11 Gfx12: 52] (F64) -> (F64) Double {CLAMP OMOD NEG_ABS} "Estimates the square root, in double precision.";
    v_frexp_mant_f64: Vop1 [Gfx8 Gfx9: 49, Gfx10_3 Gfx11 Gfx12: 61] (F64) -> (F64) Double {CLAMP OMOD NEG_ABS} "The significand of a double, scaled into [0.5, 1).";
    v_frexp_exp_i32_f64: Vop1 [Gfx8 Gfx9: 48, Gfx10_3 Gfx11 Gfx12: 60] (F64) -> (I32) Double {CLAMP NEG_ABS} "The exponent that goes with the significand of a double.";
    v_ldexp_f64: Vop3 [Gfx8 Gfx9: 644, Gfx10_3: 360, Gfx11 Gfx12: 811] (F64 I32) -> (F64) Double {CLAMP OMOD NEG_ABS} "a * 2^b, in double precision.";
    v_cvt_f32_f64: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 15] (F64) -> (F32) Double {CLAMP OMOD NEG_ABS} "Converts a double to a float.";
    v_cvt_f64_f32: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 16] (F32) -> (F64) Double {CLAMP OMOD NEG_ABS} "Converts a float to a double.";
    v_cvt_i32_f64: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 3] (F64) -> (I32) Double {CLAMP OMOD NEG_ABS} "Converts a double to a signed integer.";
    v_cvt_f64_i32: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 4] (I32) -> (F64) Double {CLAMP OMOD} "Converts a signed integer to a double.";
    v_cvt_u32_f64: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 21] (F64) -> (U32) Double {CLAMP OMOD NEG_ABS} "Converts a double to an unsigned integer.";
    v_cvt_f64_u32: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 22] (U32) -> (F64) Double {CLAMP OMOD} "Converts an unsigned integer to a double.";
} } }
