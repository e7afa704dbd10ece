//! Floating point on values that the whole wave shares, from RDNA 3.5 on.
//!
//! The columns are explained in the parent module. Only chips that have
//! [`has_scalar_floats`](crate::Chip::has_scalar_floats) have the class `ScalarFloat`.

macro_rules! scalar_float_rows { ([$next:ident $($later:ident)*] $($rows:tt)*) => {
    $next! { [$($later)*] $($rows)*
    // Floats
    s_add_f32: Sop2 [Gfx11 Gfx12: 64] (F32 F32) -> (F32) ScalarFloat {COMMUTES} "a + b.";
    s_sub_f32: Sop2 [Gfx11 Gfx12: 65] (F32 F32) -> (F32) ScalarFloat {} "a - b.";
    s_mul_f32: Sop2 [Gfx11 Gfx12: 68] (F32 F32) -> (F32) ScalarFloat {COMMUTES} "a * b.";
    s_min_f32: Sop2 [Gfx11: 66, Gfx12: 66 "s_min_num_f32"] (F32 F32) -> (F32) ScalarFloat {COMMUTES} "The smaller operand; a NaN loses.";
    s_max_f32: Sop2 [Gfx11: 67, Gfx12: 67 "s_max_num_f32"] (F32 F32) -> (F32) ScalarFloat {COMMUTES} "The larger operand; a NaN loses.";
    s_fmac_f32: Sop2 [Gfx11 Gfx12: 71] (F32 F32 F32) -> (F32) ScalarFloat {COMMUTES TIED} "Adds a * b to the destination, rounding once.";
    s_fmaak_f32: Sop2 [Gfx11 Gfx12: 69] (F32 F32 F32) -> (F32) ScalarFloat {COMMUTES LITERAL_2} "a * b + literal, rounded once.";
    s_fmamk_f32: Sop2 [Gfx11 Gfx12: 70] (F32 F32 F32) -> (F32) ScalarFloat {LITERAL_1} "a * literal + c, rounded once.";
    s_ceil_f32: Sop1 [Gfx11 Gfx12: 96] (F32) -> (F32) ScalarFloat {} "Rounds up.";
    s_floor_f32: Sop1 [Gfx11 Gfx12: 97] (F32) -> (F32) ScalarFloat {} "Rounds down.";
    s_trunc_f32: Sop1 [Gfx11 Gfx12: 98] (F32) -> (F32) ScalarFloat {} "Rounds towards zero.";
    s_rndne_f32: Sop1 [Gfx11 Gfx12: 99] (F32) -> (F32) ScalarFloat {} "Rounds to the nearest whole number, ties to even.";
    s_cmp_lt_f32: Sopc [Gfx11 Gfx12: 65] (F32 F32) -> () ScalarFloat {WRITES_SCC} does(Compare(Lt)) "SCC = a < b.";
    s_cmp_eq_f32: Sopc [Gfx11 Gfx12: 66] (F32 F32) -> () ScalarFloat {WRITES_SCC} does(Compare(Eq)) "SCC = a == b.";
    s_cmp_le_f32: Sopc [Gfx11 Gfx12: 67] (F32 F32) -> () ScalarFloat {WRITES_SCC} does(Compare(Le)) "SCC = a <= b.";
    s_cmp_gt_f32: Sopc [Gfx11 Gfx12: 68] (F32 F32) -> () ScalarFloat {WRITES_SCC} does(Compare(Gt)) "SCC = a > b.";
    s_cmp_lg_f32: Sopc [Gfx11 Gfx12: 69] (F32 F32) -> () ScalarFloat {WRITES_SCC} does(Compare(Ne)) "SCC = a < b or a > b.";
    s_cmp_ge_f32: Sopc [Gfx11 Gfx12: 70] (F32 F32) -> () ScalarFloat {WRITES_SCC} does(Compare(Ge)) "SCC = a >= b.";
    s_cmp_o_f32: Sopc [Gfx11 Gfx12: 71] (F32 F32) -> () ScalarFloat {WRITES_SCC} does(Compare(Ordered)) "SCC = neither is NaN.";
    s_cmp_u_f32: Sopc [Gfx11 Gfx12: 72] (F32 F32) -> () ScalarFloat {WRITES_SCC} does(Compare(Unordered)) "SCC = either is NaN.";
    s_cmp_nge_f32: Sopc [Gfx11 Gfx12: 73] (F32 F32) -> () ScalarFloat {WRITES_SCC} does(Compare(NotGe)) "SCC = !(a >= b).";
    s_cmp_nlg_f32: Sopc [Gfx11 Gfx12: 74] (F32 F32) -> () ScalarFloat {WRITES_SCC} does(Compare(NotNe)) "SCC = a == b or either is NaN.";
    s_cmp_ngt_f32: Sopc [Gfx11 Gfx12: 75] (F32 F32) -> () ScalarFloat {WRITES_SCC} does(Compare(NotGt)) "SCC = !(a > b).";
    s_cmp_nle_f32: Sopc [Gfx11 Gfx12: 76] (F32 F32) -> () ScalarFloat {WRITES_SCC} does(Compare(NotLe)) "SCC = !(a <= b).";
    s_cmp_neq_f32: Sopc [Gfx11 Gfx12: 77] (F32 F32) -> () ScalarFloat {WRITES_SCC} does(Compare(NotEq)) "SCC = !(a == b).";
    s_cmp_nlt_f32: Sopc [Gfx11 Gfx12: 78] (F32 F32) -> () ScalarFloat {WRITES_SCC} does(Compare(NotLt)) "SCC = !(a < b).";
    // Halves
    s_add_f16: Sop2 [Gfx11 Gfx12: 73] (F16 F16) -> (F16) ScalarFloat {COMMUTES} "a + b, in half precision.";
    s_sub_f16: Sop2 [Gfx11 Gfx12: 74] (F16 F16) -> (F16) ScalarFloat {} "a - b, in half precision.";
    s_mul_f16: Sop2 [Gfx11 Gfx12: 77] (F16 F16) -> (F16) ScalarFloat {COMMUTES} "a * b, in half precision.";
    s_min_f16: Sop2 [Gfx11: 75, Gfx12: 75 "s_min_num_f16"] (F16 F16) -> (F16) ScalarFloat {COMMUTES} "The smaller operand, in half precision; a NaN loses.";
    s_max_f16: Sop2 [Gfx11: 76, Gfx12: 76 "s_max_num_f16"] (F16 F16) -> (F16) ScalarFloat {COMMUTES} "The larger operand, in half precision; a NaN loses.";
    s_fmac_f16: Sop2 [Gfx11 Gfx12: 78] (F16 F16 F16) -> (F16) ScalarFloat {COMMUTES TIED} "Adds a * b to the destination, in half precision, rounding once.";
    s_ceil_f16: Sop1 [Gfx11 Gfx12: 107] (F16) -> (F16) ScalarFloat {} "Rounds up, in half precision.";
    s_floor_f16: Sop1 [Gfx11 Gfx12: 108] (F16) -> (F16) ScalarFloat {} "Rounds down, in half precision.";
    s_trunc_f16: Sop1 [Gfx11 Gfx12: 109] (F16) -> (F16) ScalarFloat {} "Rounds towards zero, in half precision.";
    s_rndne_f16: Sop1 [Gfx11 Gfx12: 110] (F16) -> (F16) ScalarFloat {} "Rounds to the nearest whole number, ties to even, in half precision.";
    s_cmp_lt_f16: Sopc [Gfx11 Gfx12: 81] (F16 F16) -> () ScalarFloat {WRITES_SCC} does(Compare(Lt)) "SCC = a < b, in half precision.";
    s_cmp_eq_f16: Sopc [Gfx11 Gfx12: 82] (F16 F16) -> () ScalarFloat {WRITES_SCC} does(Compare(Eq)) "SCC = a == b, in half precision.";
    s_cmp_le_f16: Sopc [Gfx11 Gfx12: 83] (F16 F16) -> () ScalarFloat {WRITES_SCC} does(Compare(Le)) "SCC = a <= b, in half precision.";
    s_cmp_gt_f16: Sopc [Gfx11 Gfx12: 84] (F16 F16) -> () ScalarFloat {WRITES_SCC} does(Compare(Gt)) "SCC = a > b, in half precision.";
    s_cmp_lg_f16: Sopc [Gfx11 Gfx12: 85] (F16 F16) -> () ScalarFloat {WRITES_SCC} does(Compare(Ne)) "SCC = a < b or a > b, in half precision.";
    s_cmp_ge_f16: Sopc [Gfx11 Gfx12: 86] (F16 F16) -> () ScalarFloat {WRITES_SCC} does(Compare(Ge)) "SCC = a >= b, in half precision.";
    s_cmp_o_f16: Sopc [Gfx11 Gfx12: 87] (F16 F16) -> () ScalarFloat {WRITES_SCC} does(Compare(Ordered)) "SCC = neither is NaN, in half precision.";
    s_cmp_u_f16: Sopc [Gfx11 Gfx12: 88] (F16 F16) -> () ScalarFloat {WRITES_SCC} does(Compare(Unordered)) "SCC = either is NaN, in half precision.";
    s_cmp_nge_f16: Sopc [Gfx11 Gfx12: 89] (F16 F16) -> () ScalarFloat {WRITES_SCC} does(Compare(NotGe)) "SCC = !(a >= b), in half precision.";
    s_cmp_nlg_f16: Sopc [Gfx11 Gfx12: 90] (F16 F16) -> () ScalarFloat {WRITES_SCC} does(Compare(NotNe)) "SCC = a == b or either is NaN, in half precision.";
    s_cmp_ngt_f16: Sopc [Gfx11 Gfx12: 91] (F16 F16) -> () ScalarFloat {WRITES_SCC} does(Compare(NotGt)) "SCC = !(a > b), in half precision.";
    s_cmp_nle_f16: Sopc [Gfx11 Gfx12: 92] (F16 F16) -> () ScalarFloat {WRITES_SCC} does(Compare(NotLe)) "SCC = !(a <= b), in half precision.";
    s_cmp_neq_f16: Sopc [Gfx11 Gfx12: 93] (F16 F16) -> () ScalarFloat {WRITES_SCC} does(Compare(NotEq)) "SCC = !(a == b), in half precision.";
    s_cmp_nlt_f16: Sopc [Gfx11 Gfx12: 94] (F16 F16) -> () ScalarFloat {WRITES_SCC} does(Compare(NotLt)) "SCC = !(a < b), in half precision.";
    // Conversions
    s_cvt_f32_i32: Sop1 [Gfx11 Gfx12: 100] (I32) -> (F32) ScalarFloat {} "A signed integer as a float.";
    s_cvt_f32_u32: Sop1 [Gfx11 Gfx12: 101] (U32) -> (F32) ScalarFloat {} "An unsigned integer as a float.";
    s_cvt_i32_f32: Sop1 [Gfx11 Gfx12: 102] (F32) -> (I32) ScalarFloat {} "A float as a signed integer, rounded towards zero.";
    s_cvt_u32_f32: Sop1 [Gfx11 Gfx12: 103] (F32) -> (U32) ScalarFloat {} "A float as an unsigned integer, rounded towards zero.";
    s_cvt_f16_f32: Sop1 [Gfx11 Gfx12: 104] (F32) -> (F16) ScalarFloat {} "A float as a half.";
    s_cvt_f32_f16: Sop1 [Gfx11 Gfx12: 105] (F16) -> (F32) ScalarFloat {} "The low half as a float.";
    s_cvt_hi_f32_f16: Sop1 [Gfx11 Gfx12: 106] (F16) -> (F32) ScalarFloat {} "The high half as a float.";
    s_cvt_pk_rtz_f16_f32: Sop2 [Gfx11 Gfx12: 72] (F32 F32) -> (PkF16) ScalarFloat {} "Two floats as a pair of halves, rounded towards zero.";
    // Transcendentals, which borrow the vector unit but go from SGPR to SGPR
    v_s_exp_f32: Vop3 [Gfx12: 640] (F32) -> (F32) Transcendental {SCALAR_RESULT CLAMP OMOD NEG_ABS} "2^a, once for the wave.";
    v_s_exp_f16: Vop3 [Gfx12: 641] (F16) -> (F16) Transcendental {SCALAR_RESULT CLAMP OMOD NEG_ABS} "2^a in half precision, once for the wave.";
    v_s_log_f32: Vop3 [Gfx12: 642] (F32) -> (F32) Transcendental {SCALAR_RESULT CLAMP OMOD NEG_ABS} "log2(a), once for the wave.";
    v_s_log_f16: Vop3 [Gfx12: 643] (F16) -> (F16) Transcendental {SCALAR_RESULT CLAMP OMOD NEG_ABS} "log2(a) in half precision, once for the wave.";
    v_s_rcp_f32: Vop3 [Gfx12: 644] (F32) -> (F32) Transcendental {SCALAR_RESULT CLAMP OMOD NEG_ABS} "1 / a, once for the wave.";
    v_s_rcp_f16: Vop3 [Gfx12: 645] (F16) -> (F16) Transcendental {SCALAR_RESULT CLAMP OMOD NEG_ABS} "1 / a in half precision, once for the wave.";
    v_s_rsq_f32: Vop3 [Gfx12: 646] (F32) -> (F32) Transcendental {SCALAR_RESULT CLAMP OMOD NEG_ABS} "1 / sqrt(a), once for the wave.";
    v_s_rsq_f16: Vop3 [Gfx12: 647] (F16) -> (F16) Transcendental {SCALAR_RESULT CLAMP OMOD NEG_ABS} "1 / sqrt(a) in half precision, once for the wave.";
    v_s_sqrt_f32: Vop3 [Gfx12: 648] (F32) -> (F32) Transcendental {SCALAR_RESULT CLAMP OMOD NEG_ABS} "sqrt(a), once for the wave.";
    v_s_sqrt_f16: Vop3 [Gfx12: 649] (F16) -> (F16) Transcendental {SCALAR_RESULT CLAMP OMOD NEG_ABS} "sqrt(a) in half precision, once for the wave.";
} } }
