//! Vector floating-point arithmetic, conversions and interpolation: one result for each lane.
//!
//! The columns are explained in the parent module.

macro_rules! vector_float_rows { ([$next:ident $($later:ident)*] $($rows:tt)*) => { $next! { [$($later)*] $($rows)*
    // 32-bit floats
    v_add_f32: Vop2 [1, 1, 3, 3] (F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "a + b.";
    v_sub_f32: Vop2 [2, 2, 4, 4] (F32 F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} swaps(v_subrev_f32) "a - b.";
    v_subrev_f32: Vop2 [3, 3, 5, 5] (F32 F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} swaps(v_sub_f32) "b - a, for when the constant or SGPR is on the right.";
    v_mul_f32: Vop2 [5, 5, 8, 8] (F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "a * b.";
    v_min_f32: Vop2 [10, 10, 15, 15] (F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "The smaller operand; a NaN loses.";
    v_max_f32: Vop2 [11, 11, 16, 16] (F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "The larger operand; a NaN loses.";
    v_mad_f32: Vop3 [449, 449, _, _] (F32 F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "a * b + c, rounded twice; flushes denormals.";
    v_fma_f32: Vop3 [459, 459, 331, 531] (F32 F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "a * b + c, rounded once.";
    v_mac_f32: Vop2 [22, 22, _, _] (F32 F32 F32) -> (F32) Valu {COMMUTES TIED CLAMP OMOD NEG_ABS} "Adds a * b to the destination, rounding twice.";
    v_madmk_f32: Vop2 [23, 23, _, _] (F32 F32 F32) -> (F32) Valu {LITERAL_1} "a * literal + c, rounded twice.";
    v_madak_f32: Vop2 [24, 24, _, _] (F32 F32 F32) -> (F32) Valu {COMMUTES LITERAL_2} "a * b + literal, rounded twice.";
    v_fmac_f32: Vop2 [_, _, 43, 43] (F32 F32 F32) -> (F32) Valu {COMMUTES TIED CLAMP OMOD NEG_ABS} "Adds a * b to the destination, rounding once.";
    v_fmamk_f32: Vop2 [_, _, 44, 44] (F32 F32 F32) -> (F32) Valu {LITERAL_1} "a * literal + c, rounded once.";
    v_fmaak_f32: Vop2 [_, _, 45, 45] (F32 F32 F32) -> (F32) Valu {COMMUTES LITERAL_2} "a * b + literal, rounded once.";
    v_min3_f32: Vop3 [464, 464, 337, 537] (F32 F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "The smallest of three.";
    v_max3_f32: Vop3 [467, 467, 340, 540] (F32 F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "The largest of three.";
    v_med3_f32: Vop3 [470, 470, 343, 543] (F32 F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "The middle one of three.";
    v_minmax_f32: Vop3 [_, _, _, 607] (F32 F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "max(min(a, b), c).";
    v_maxmin_f32: Vop3 [_, _, _, 606] (F32 F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "min(max(a, b), c).";
    v_fract_f32: Vop1 [27, 27, 32, 32] (F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} "a - floor(a).";
    v_trunc_f32: Vop1 [28, 28, 33, 33] (F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} "Rounds towards zero.";
    v_ceil_f32: Vop1 [29, 29, 34, 34] (F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} "Rounds up.";
    v_floor_f32: Vop1 [31, 31, 36, 36] (F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} "Rounds down.";
    v_rndne_f32: Vop1 [30, 30, 35, 35] (F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} "Rounds to the nearest integer, ties to even.";
    v_frexp_mant_f32: Vop1 [52, 52, 64, 64] (F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} "The significand, scaled into [0.5, 1).";
    v_frexp_exp_i32_f32: Vop1 [51, 51, 63, 63] (F32) -> (I32) Valu {CLAMP NEG_ABS} "The exponent that goes with the significand in [0.5, 1).";
    v_ldexp_f32: Vop3 [648, 648, 866, 796] (F32 I32) -> (F32) Valu {CLAMP OMOD NEG_ABS} "a * 2^b.";
    v_exp_f32: Vop1 [32, 32, 37, 37] (F32) -> (F32) Transcendental {CLAMP OMOD NEG_ABS} "2^a.";
    v_log_f32: Vop1 [33, 33, 39, 39] (F32) -> (F32) Transcendental {CLAMP OMOD NEG_ABS} "The base-2 logarithm.";
    v_rcp_f32: Vop1 [34, 34, 42, 42] (F32) -> (F32) Transcendental {CLAMP OMOD NEG_ABS} "1 / a.";
    v_rsq_f32: Vop1 [36, 36, 46, 46] (F32) -> (F32) Transcendental {CLAMP OMOD NEG_ABS} "1 / sqrt(a).";
    v_sqrt_f32: Vop1 [39, 39, 51, 51] (F32) -> (F32) Transcendental {CLAMP OMOD NEG_ABS} "The square root.";
    v_sin_f32: Vop1 [41, 41, 53, 53] (F32) -> (F32) Transcendental {CLAMP OMOD NEG_ABS} "The sine of an angle in whole turns.";
    v_cos_f32: Vop1 [42, 42, 54, 54] (F32) -> (F32) Transcendental {CLAMP OMOD NEG_ABS} "The cosine of an angle in whole turns.";

    // 16-bit floats
    v_add_f16: Vop2 [31, 31, 50, 50] (F16 F16) -> (F16) Valu {COMMUTES CLAMP OMOD NEG_ABS} "a + b.";
    v_sub_f16: Vop2 [32, 32, 51, 51] (F16 F16) -> (F16) Valu {CLAMP OMOD NEG_ABS} swaps(v_subrev_f16) "a - b.";
    v_subrev_f16: Vop2 [33, 33, 52, 52] (F16 F16) -> (F16) Valu {CLAMP OMOD NEG_ABS} swaps(v_sub_f16) "b - a, for when the constant or SGPR is on the right.";
    v_mul_f16: Vop2 [34, 34, 53, 53] (F16 F16) -> (F16) Valu {COMMUTES CLAMP OMOD NEG_ABS} "a * b.";
    v_min_f16: Vop2 [46, 46, 58, 58] (F16 F16) -> (F16) Valu {COMMUTES CLAMP OMOD NEG_ABS} "The smaller operand; a NaN loses.";
    v_max_f16: Vop2 [45, 45, 57, 57] (F16 F16) -> (F16) Valu {COMMUTES CLAMP OMOD NEG_ABS} "The larger operand; a NaN loses.";
    v_mad_f16: Vop3 [490, 515, _, _] (F16 F16 F16) -> (F16) Valu {COMMUTES CLAMP OMOD NEG_ABS OPSEL} "a * b + c, rounded twice; flushes denormals.";
    v_fma_f16: Vop3 [494, 518, 843, 584] (F16 F16 F16) -> (F16) Valu {COMMUTES CLAMP OMOD NEG_ABS OPSEL} "a * b + c, rounded once.";
    v_mac_f16: Vop2 [35, 35, _, _] (F16 F16 F16) -> (F16) Valu {COMMUTES TIED CLAMP OMOD NEG_ABS} "Adds a * b to the destination, rounding twice.";
    v_madmk_f16: Vop2 [36, 36, _, _] (F16 F16 F16) -> (F16) Valu {LITERAL_1} "a * literal + c, rounded twice.";
    v_madak_f16: Vop2 [37, 37, _, _] (F16 F16 F16) -> (F16) Valu {COMMUTES LITERAL_2} "a * b + literal, rounded twice.";
    v_fmac_f16: Vop2 [_, _, 54, 54] (F16 F16 F16) -> (F16) Valu {COMMUTES TIED CLAMP OMOD NEG_ABS OPSEL_GFX11} "Adds a * b to the destination, rounding once.";
    v_fmamk_f16: Vop2 [_, _, 55, 55] (F16 F16 F16) -> (F16) Valu {LITERAL_1} "a * literal + c, rounded once.";
    v_fmaak_f16: Vop2 [_, _, 56, 56] (F16 F16 F16) -> (F16) Valu {COMMUTES LITERAL_2} "a * b + literal, rounded once.";
    v_min3_f16: Vop3 [_, 500, 849, 585] (F16 F16 F16) -> (F16) Valu {COMMUTES CLAMP OMOD NEG_ABS OPSEL} "The smallest of three.";
    v_max3_f16: Vop3 [_, 503, 852, 588] (F16 F16 F16) -> (F16) Valu {COMMUTES CLAMP OMOD NEG_ABS OPSEL} "The largest of three.";
    v_med3_f16: Vop3 [_, 506, 855, 591] (F16 F16 F16) -> (F16) Valu {COMMUTES CLAMP OMOD NEG_ABS OPSEL} "The middle one of three.";
    v_minmax_f16: Vop3 [_, _, _, 609] (F16 F16 F16) -> (F16) Valu {COMMUTES CLAMP OMOD NEG_ABS} "max(min(a, b), c).";
    v_maxmin_f16: Vop3 [_, _, _, 608] (F16 F16 F16) -> (F16) Valu {COMMUTES CLAMP OMOD NEG_ABS} "min(max(a, b), c).";
    v_fract_f16: Vop1 [72, 72, 95, 95] (F16) -> (F16) Valu {CLAMP OMOD NEG_ABS} "a - floor(a).";
    v_trunc_f16: Vop1 [70, 70, 93, 93] (F16) -> (F16) Valu {CLAMP OMOD NEG_ABS} "Rounds towards zero.";
    v_ceil_f16: Vop1 [69, 69, 92, 92] (F16) -> (F16) Valu {CLAMP OMOD NEG_ABS} "Rounds up.";
    v_floor_f16: Vop1 [68, 68, 91, 91] (F16) -> (F16) Valu {CLAMP OMOD NEG_ABS} "Rounds down.";
    v_rndne_f16: Vop1 [71, 71, 94, 94] (F16) -> (F16) Valu {CLAMP OMOD NEG_ABS} "Rounds to the nearest integer, ties to even.";
    v_frexp_mant_f16: Vop1 [66, 66, 89, 89] (F16) -> (F16) Valu {CLAMP OMOD NEG_ABS} "The significand, scaled into [0.5, 1).";
    v_frexp_exp_i16_f16: Vop1 [67, 67, 90, 90] (F16) -> (I16) Valu {CLAMP OMOD NEG_ABS} "The exponent that goes with the significand in [0.5, 1).";
    v_ldexp_f16: Vop2 [51, 51, 59, 59] (F16 I32) -> (F16) Valu {CLAMP OMOD NEG_ABS} "a * 2^b.";
    v_exp_f16: Vop1 [65, 65, 88, 88] (F16) -> (F16) Transcendental {CLAMP OMOD NEG_ABS} "2^a.";
    v_log_f16: Vop1 [64, 64, 87, 87] (F16) -> (F16) Transcendental {CLAMP OMOD NEG_ABS} "The base-2 logarithm.";
    v_rcp_f16: Vop1 [61, 61, 84, 84] (F16) -> (F16) Transcendental {CLAMP OMOD NEG_ABS} "1 / a.";
    v_rsq_f16: Vop1 [63, 63, 86, 86] (F16) -> (F16) Transcendental {CLAMP OMOD NEG_ABS} "1 / sqrt(a).";
    v_sqrt_f16: Vop1 [62, 62, 85, 85] (F16) -> (F16) Transcendental {CLAMP OMOD NEG_ABS} "The square root.";
    v_sin_f16: Vop1 [73, 73, 96, 96] (F16) -> (F16) Transcendental {CLAMP OMOD NEG_ABS} "The sine of an angle in whole turns.";
    v_cos_f16: Vop1 [74, 74, 97, 97] (F16) -> (F16) Transcendental {CLAMP OMOD NEG_ABS} "The cosine of an angle in whole turns.";
    v_rcp_iflag_f32: Vop1 [35, 35, 43, 43] (F32) -> (F32) Transcendental {CLAMP OMOD NEG_ABS} "1 / a, as the first step of an integer division.";

    // Products in which zero times anything is zero
    v_mul_legacy_f32: Vop2 [4, 4, 7, 7 "v_mul_dx9_zero_f32"] (F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "a * b, where zero times anything is zero.";
    v_mad_legacy_f32: Vop3 [448, 448, _, _] (F32 F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "a * b + c, where zero times anything is zero.";
    v_fma_legacy_f32: Vop3 [_, _, 320, 521 "v_fma_dx9_zero_f32"] (F32 F32 F32) -> (F32) Valu {COMMUTES CLAMP OMOD NEG_ABS} "Fused a * b + c, where zero times anything is zero.";
    v_fmac_legacy_f32: Vop2 [_, _, 6, 6 "v_fmac_dx9_zero_f32"] (F32 F32 F32) -> (F32) Valu {COMMUTES TIED CLAMP OMOD NEG_ABS} "Adds a * b to the destination; zero times anything is zero.";

    // Cube maps
    v_cubeid_f32: Vop3 [452, 452, 324, 524] (F32 F32 F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} "The cube face that direction (a, b, c) hits.";
    v_cubesc_f32: Vop3 [453, 453, 325, 525] (F32 F32 F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} "The s coordinate on the cube face, before division.";
    v_cubetc_f32: Vop3 [454, 454, 326, 526] (F32 F32 F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} "The t coordinate on the cube face, before division.";
    v_cubema_f32: Vop3 [455, 455, 327, 527] (F32 F32 F32) -> (F32) Valu {CLAMP OMOD NEG_ABS} "Twice the direction's major axis.";

    // Conversions
    v_cvt_f32_i32: Vop1 [5, 5, 5, 5] (I32) -> (F32) Valu {CLAMP OMOD} "Converts a signed integer to a float.";
    v_cvt_f32_u32: Vop1 [6, 6, 6, 6] (U32) -> (F32) Valu {CLAMP OMOD} "Converts an unsigned integer to a float.";
    v_cvt_u32_f32: Vop1 [7, 7, 7, 7] (F32) -> (U32) Valu {CLAMP OMOD NEG_ABS} "Converts a float to an unsigned integer.";
    v_cvt_i32_f32: Vop1 [8, 8, 8, 8] (F32) -> (I32) Valu {CLAMP OMOD NEG_ABS} "Converts a float to a signed integer.";
    v_cvt_f16_f32: Vop1 [10, 10, 10, 10] (F32) -> (F16) Valu {CLAMP OMOD NEG_ABS} "Converts a float to a half.";
    v_cvt_f32_f16: Vop1 [11, 11, 11, 11] (F16) -> (F32) Valu {CLAMP OMOD NEG_ABS} "Converts a half to a float.";
    v_cvt_f16_u16: Vop1 [57, 57, 80, 80] (U16) -> (F16) Valu {CLAMP OMOD} "Converts an unsigned 16-bit integer to a half.";
    v_cvt_f16_i16: Vop1 [58, 58, 81, 81] (I16) -> (F16) Valu {CLAMP OMOD} "Converts a signed 16-bit integer to a half.";
    v_cvt_u16_f16: Vop1 [59, 59, 82, 82] (F16) -> (U16) Valu {CLAMP OMOD NEG_ABS} "Converts a half to an unsigned 16-bit integer.";
    v_cvt_i16_f16: Vop1 [60, 60, 83, 83] (F16) -> (I16) Valu {CLAMP OMOD NEG_ABS} "Converts a half to a signed 16-bit integer.";
    v_cvt_i32_i16: Vop1 [_, _, _, 106] (I16) -> (I32) Valu {} "Converts a signed 16-bit integer to a signed integer.";
    v_cvt_u32_u16: Vop1 [_, _, _, 107] (U16) -> (U32) Valu {} "Converts an unsigned 16-bit integer to an unsigned integer.";
    v_cvt_rpi_i32_f32: Vop1 [12, 12, 12, 12 "v_cvt_nearest_i32_f32"] (F32) -> (I32) Valu {CLAMP NEG_ABS} "floor(a + 0.5) as an integer.";
    v_cvt_flr_i32_f32: Vop1 [13, 13, 13, 13 "v_cvt_floor_i32_f32"] (F32) -> (I32) Valu {CLAMP NEG_ABS} "floor(a) as an integer.";
    v_cvt_off_f32_i4: Vop1 [14, 14, 14, 14] (I32) -> (F32) Valu {CLAMP OMOD} "A signed 4-bit number of sixteenths as a float.";
    v_cvt_f32_ubyte0: Vop1 [17, 17, 17, 17] (U32) -> (F32) Valu {CLAMP OMOD} "Converts byte 0 to a float.";
    v_cvt_f32_ubyte1: Vop1 [18, 18, 18, 18] (U32) -> (F32) Valu {CLAMP OMOD} "Converts byte 1 to a float.";
    v_cvt_f32_ubyte2: Vop1 [19, 19, 19, 19] (U32) -> (F32) Valu {CLAMP OMOD} "Converts byte 2 to a float.";
    v_cvt_f32_ubyte3: Vop1 [20, 20, 20, 20] (U32) -> (F32) Valu {CLAMP OMOD} "Converts byte 3 to a float.";
    v_cvt_pkrtz_f16_f32: Vop2 [662, 662, 47, 47 "v_cvt_pk_rtz_f16_f32"] (F32 F32) -> (PkF16) Valu {CLAMP OMOD NEG_ABS} "Packs two floats as halves, rounding towards zero.";
    v_cvt_pknorm_i16_f32: Vop3 [660, 660, 872, 801 "v_cvt_pk_norm_i16_f32"] (F32 F32) -> (B32) Valu {CLAMP NEG_ABS} "Packs two values as signed normalised 16-bit numbers.";
    v_cvt_pknorm_i16_f16: Vop3 [_, 665, 786, 786 "v_cvt_pk_norm_i16_f16"] (F16 F16) -> (B32) Valu {CLAMP NEG_ABS OPSEL} "Packs two values as signed normalised 16-bit numbers.";
    v_cvt_pk_i16_i32: Vop3 [664, 664, 875, 804] (I32 I32) -> (B32) Valu {} "Packs two signed integers into 16 bits each, saturating.";
    v_cvt_pknorm_u16_f32: Vop3 [661, 661, 873, 802 "v_cvt_pk_norm_u16_f32"] (F32 F32) -> (B32) Valu {CLAMP NEG_ABS} "Packs two values as unsigned normalised 16-bit numbers.";
    v_cvt_pknorm_u16_f16: Vop3 [_, 666, 787, 787 "v_cvt_pk_norm_u16_f16"] (F16 F16) -> (B32) Valu {CLAMP NEG_ABS OPSEL} "Packs two values as unsigned normalised 16-bit numbers.";
    v_cvt_pk_u16_u32: Vop3 [663, 663, 874, 803] (U32 U32) -> (B32) Valu {} "Packs two unsigned integers into 16 bits each, saturating.";
    v_cvt_pk_u8_f32: Vop3 [477, 477, 350, 550] (F32 U32 B32) -> (B32) Valu {CLAMP NEG_ABS} "Converts a to a byte and puts it in byte b of c.";
    v_pack_b32_f16: Vop3 [_, 672, 785, 785] (F16 F16) -> (B32) Valu {CLAMP NEG_ABS OPSEL} "Joins two halves.";

    // Two halves at once, and mixed precision
    v_pk_add_f16: Vop3p [_, 15, 15, 15] (PkF16 PkF16) -> (PkF16) Valu {COMMUTES CLAMP NEG_ABS} "Adds two pairs of halves.";
    v_pk_mul_f16: Vop3p [_, 16, 16, 16] (PkF16 PkF16) -> (PkF16) Valu {COMMUTES CLAMP NEG_ABS} "Multiplies two pairs of halves.";
    v_pk_min_f16: Vop3p [_, 17, 17, 17] (PkF16 PkF16) -> (PkF16) Valu {COMMUTES CLAMP NEG_ABS} "Takes the smaller of two pairs of halves.";
    v_pk_max_f16: Vop3p [_, 18, 18, 18] (PkF16 PkF16) -> (PkF16) Valu {COMMUTES CLAMP NEG_ABS} "Takes the larger of two pairs of halves.";
    v_pk_fma_f16: Vop3p [_, 14, 14, 14] (PkF16 PkF16 PkF16) -> (PkF16) Valu {COMMUTES CLAMP NEG_ABS} "a * b + c on pairs of halves.";
    v_pk_fmac_f16: Vop2 [_, _, 60, 60] (PkF16 PkF16 PkF16) -> (PkF16) Valu {COMMUTES TIED SHORT_ONLY} "Adds a * b to a pair of halves in place.";
    v_fma_mix_f32: Vop3p [_, 32 "v_mad_mix_f32", 32, 32] (F32 F32 F32) -> (F32) Valu {COMMUTES MIX CLAMP NEG_ABS} "a * b + c, where each operand may be a half.";
    v_fma_mixlo_f16: Vop3p [_, 33 "v_mad_mixlo_f16", 33, 33] (F32 F32 F32) -> (F16) Valu {COMMUTES MIX MERGES CLAMP NEG_ABS} "a * b + c of floats or halves, into the low half.";
    v_fma_mixhi_f16: Vop3p [_, 34 "v_mad_mixhi_f16", 34, 34] (F32 F32 F32) -> (F16) Valu {COMMUTES MIX MERGES CLAMP NEG_ABS} "a * b + c of floats or halves, into the high half.";
    v_dot2_f32_f16: Vop3p [_, _, 19, 19] (PkF16 PkF16 F32) -> (F32) Valu {COMMUTES CLAMP NEG_ABS} "The dot product of two pairs of halves, plus c.";

    // Interpolation
    v_interp_p1_f32: Vintrp [0, 0, 0, _] (F32) -> (F32) Valu {READS_M0} "First step of interpolating an attribute: P0 + i * P10.";
    v_interp_p2_f32: Vintrp [1, 1, 1, _] (F32 F32) -> (F32) Valu {READS_M0 TIED} "Second step of interpolating an attribute: adds j * P20.";
    v_interp_mov_f32: Vintrp [2, 2, 2, _] () -> (F32) Valu {READS_M0} "Reads one vertex's value of an attribute, as flat inputs do.";
    lds_param_load: Ldsdir [_, _, _, 0] () -> (F32) Lds {READS_M0} "Loads an attribute's P0, P10 and P20 into the first three lanes of each quad.";
    v_interp_p10_f32_inreg: Vinterp [_, _, _, 0 "v_interp_p10_f32"] (F32 F32 F32) -> (F32) Valu {} "P10 * i + P0, with P10 and P0 taken from the quad's lanes.";
    v_interp_p2_f32_inreg: Vinterp [_, _, _, 1 "v_interp_p2_f32"] (F32 F32 F32) -> (F32) Valu {} "P20 * j + c, with P20 taken from the quad's third lane.";
    v_interp_p10_f16_f32_inreg: Vinterp [_, _, _, 2 "v_interp_p10_f16_f32"] (F32 F32 F32) -> (F32) Valu {} "The first step of interpolating a 16-bit attribute.";
    v_interp_p2_f16_f32_inreg: Vinterp [_, _, _, 3 "v_interp_p2_f16_f32"] (F32 F32 F32) -> (F32) Valu {} "The second step of interpolating a 16-bit attribute.";
    v_interp_p10_rtz_f16_f32_inreg: Vinterp [_, _, _, 4 "v_interp_p10_rtz_f16_f32"] (F32 F32 F32) -> (F32) Valu {} "The first step for a 16-bit attribute, rounding towards zero.";
    v_interp_p2_rtz_f16_f32_inreg: Vinterp [_, _, _, 5 "v_interp_p2_rtz_f16_f32"] (F32 F32 F32) -> (F32) Valu {} "The second step for a 16-bit attribute, rounding towards zero.";

    // Doubles
    v_add_f64: Vop3 [640, 640, 356, 807] (F64 F64) -> (F64) Double {COMMUTES CLAMP OMOD NEG_ABS} "a + b, in double precision.";
    v_mul_f64: Vop3 [641, 641, 357, 808] (F64 F64) -> (F64) Double {COMMUTES CLAMP OMOD NEG_ABS} "a * b, in double precision.";
    v_min_f64: Vop3 [642, 642, 358, 809] (F64 F64) -> (F64) Double {COMMUTES CLAMP OMOD NEG_ABS} "The smaller operand, in double precision.";
    v_max_f64: Vop3 [643, 643, 359, 810] (F64 F64) -> (F64) Double {COMMUTES CLAMP OMOD NEG_ABS} "The larger operand, in double precision.";
    v_fma_f64: Vop3 [460, 460, 332, 532] (F64 F64 F64) -> (F64) Double {COMMUTES CLAMP OMOD NEG_ABS} "a * b + c, in double precision.";
    v_fract_f64: Vop1 [50, 50, 62, 62] (F64) -> (F64) Double {CLAMP OMOD NEG_ABS} "a - floor(a), in double precision.";
    v_trunc_f64: Vop1 [23, 23, 23, 23] (F64) -> (F64) Double {CLAMP OMOD NEG_ABS} "Rounds towards zero, in double precision.";
    v_ceil_f64: Vop1 [24, 24, 24, 24] (F64) -> (F64) Double {CLAMP OMOD NEG_ABS} "Rounds up, in double precision.";
    v_floor_f64: Vop1 [26, 26, 26, 26] (F64) -> (F64) Double {CLAMP OMOD NEG_ABS} "Rounds down, in double precision.";
    v_rndne_f64: Vop1 [25, 25, 25, 25] (F64) -> (F64) Double {CLAMP OMOD NEG_ABS} "Rounds to the nearest integer, in double precision.";
    v_rcp_f64: Vop1 [37, 37, 47, 47] (F64) -> (F64) Double {CLAMP OMOD NEG_ABS} "Estimates 1 / a, in double precision.";
    v_rsq_f64: Vop1 [38, 38, 49, 49] (F64) -> (F64) Double {CLAMP OMOD NEG_ABS} "Estimates 1 / sqrt(a), in double precision.";
    v_sqrt_f64: Vop1 [40, 40, 52, 52] (F64) -> (F64) Double {CLAMP OMOD NEG_ABS} "Estimates the square root, in double precision.";
    v_frexp_mant_f64: Vop1 [49, 49, 61, 61] (F64) -> (F64) Double {CLAMP OMOD NEG_ABS} "The significand of a double, scaled into [0.5, 1).";
    v_frexp_exp_i32_f64: Vop1 [48, 48, 60, 60] (F64) -> (I32) Double {CLAMP NEG_ABS} "The exponent that goes with the significand of a double.";
    v_ldexp_f64: Vop3 [644, 644, 360, 811] (F64 I32) -> (F64) Double {CLAMP OMOD NEG_ABS} "a * 2^b, in double precision.";
    v_cvt_f32_f64: Vop1 [15, 15, 15, 15] (F64) -> (F32) Double {CLAMP OMOD NEG_ABS} "Converts a double to a float.";
    v_cvt_f64_f32: Vop1 [16, 16, 16, 16] (F32) -> (F64) Double {CLAMP OMOD NEG_ABS} "Converts a float to a double.";
    v_cvt_i32_f64: Vop1 [3, 3, 3, 3] (F64) -> (I32) Double {CLAMP OMOD NEG_ABS} "Converts a double to a signed integer.";
    v_cvt_f64_i32: Vop1 [4, 4, 4, 4] (I32) -> (F64) Double {CLAMP OMOD} "Converts a signed integer to a double.";
    v_cvt_u32_f64: Vop1 [21, 21, 21, 21] (F64) -> (U32) Double {CLAMP OMOD NEG_ABS} "Converts a double to an unsigned integer.";
    v_cvt_f64_u32: Vop1 [22, 22, 22, 22] (U32) -> (F64) Double {CLAMP OMOD} "Converts an unsigned integer to a double.";
} } }
