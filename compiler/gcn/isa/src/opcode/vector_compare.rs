//! Vector comparisons: one bit for each lane, in a mask or straight into exec.
//!
//! The columns are explained in the parent module.

macro_rules! vector_compare_rows { ([$next:ident $($later:ident)*] $($rows:tt)*) => {
    $next! { [$($later)*] $($rows)*
    v_cmp_lt_f32: Vopc [Gfx8 Gfx9: 65, Gfx10_3: 1, Gfx11 Gfx12: 17] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Lt)) "The lanes where a < b.";
    v_cmp_eq_f32: Vopc [Gfx8 Gfx9: 66, Gfx10_3: 2, Gfx11 Gfx12: 18] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Eq)) "The lanes where a == b.";
    v_cmp_le_f32: Vopc [Gfx8 Gfx9: 67, Gfx10_3: 3, Gfx11 Gfx12: 19] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Le)) "The lanes where a <= b.";
    v_cmp_gt_f32: Vopc [Gfx8 Gfx9: 68, Gfx10_3: 4, Gfx11 Gfx12: 20] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Gt)) "The lanes where a > b.";
    v_cmp_lg_f32: Vopc [Gfx8 Gfx9: 69, Gfx10_3: 5, Gfx11 Gfx12: 21] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Ne)) "The lanes where a < b or a > b.";
    v_cmp_ge_f32: Vopc [Gfx8 Gfx9: 70, Gfx10_3: 6, Gfx11 Gfx12: 22] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Ge)) "The lanes where a >= b.";
    v_cmp_o_f32: Vopc [Gfx8 Gfx9: 71, Gfx10_3: 7, Gfx11 Gfx12: 23] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Ordered)) "The lanes where neither is NaN.";
    v_cmp_u_f32: Vopc [Gfx8 Gfx9: 72, Gfx10_3: 8, Gfx11 Gfx12: 24] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Unordered)) "The lanes where either is NaN.";
    v_cmp_nge_f32: Vopc [Gfx8 Gfx9: 73, Gfx10_3: 9, Gfx11 Gfx12: 25] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotGe)) "The lanes where !(a >= b).";
    v_cmp_nlg_f32: Vopc [Gfx8 Gfx9: 74, Gfx10_3: 10, Gfx11 Gfx12: 26] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotNe)) "The lanes where a == b or either is NaN.";
    v_cmp_ngt_f32: Vopc [Gfx8 Gfx9: 75, Gfx10_3: 11, Gfx11 Gfx12: 27] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotGt)) "The lanes where !(a > b).";
    v_cmp_nle_f32: Vopc [Gfx8 Gfx9: 76, Gfx10_3: 12, Gfx11 Gfx12: 28] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotLe)) "The lanes where !(a <= b).";
    v_cmp_neq_f32: Vopc [Gfx8 Gfx9: 77, Gfx10_3: 13, Gfx11 Gfx12: 29] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotEq)) "The lanes where !(a == b).";
    v_cmp_nlt_f32: Vopc [Gfx8 Gfx9: 78, Gfx10_3: 14, Gfx11 Gfx12: 30] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotLt)) "The lanes where !(a < b).";
    v_cmp_class_f32: Vopc [Gfx8 Gfx9: 16, Gfx10_3: 136, Gfx11 Gfx12: 126] (F32 B32) -> (Mask) Valu {NEG_ABS} "The lanes where a is of a class (NaN, infinity, zero...) that b lists.";

    v_cmp_lt_f16: Vopc [Gfx8 Gfx9: 33, Gfx10_3: 201, Gfx11 Gfx12: 1] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Lt)) "The lanes where a < b.";
    v_cmp_eq_f16: Vopc [Gfx8 Gfx9: 34, Gfx10_3: 202, Gfx11 Gfx12: 2] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Eq)) "The lanes where a == b.";
    v_cmp_le_f16: Vopc [Gfx8 Gfx9: 35, Gfx10_3: 203, Gfx11 Gfx12: 3] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Le)) "The lanes where a <= b.";
    v_cmp_gt_f16: Vopc [Gfx8 Gfx9: 36, Gfx10_3: 204, Gfx11 Gfx12: 4] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Gt)) "The lanes where a > b.";
    v_cmp_lg_f16: Vopc [Gfx8 Gfx9: 37, Gfx10_3: 205, Gfx11 Gfx12: 5] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Ne)) "The lanes where a < b or a > b.";
    v_cmp_ge_f16: Vopc [Gfx8 Gfx9: 38, Gfx10_3: 206, Gfx11 Gfx12: 6] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Ge)) "The lanes where a >= b.";
    v_cmp_o_f16: Vopc [Gfx8 Gfx9: 39, Gfx10_3: 207, Gfx11 Gfx12: 7] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Ordered)) "The lanes where neither is NaN.";
    v_cmp_u_f16: Vopc [Gfx8 Gfx9: 40, Gfx10_3: 232, Gfx11 Gfx12: 8] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Unordered)) "The lanes where either is NaN.";
    v_cmp_nge_f16: Vopc [Gfx8 Gfx9: 41, Gfx10_3: 233, Gfx11 Gfx12: 9] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotGe)) "The lanes where !(a >= b).";
    v_cmp_nlg_f16: Vopc [Gfx8 Gfx9: 42, Gfx10_3: 234, Gfx11 Gfx12: 10] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotNe)) "The lanes where a == b or either is NaN.";
    v_cmp_ngt_f16: Vopc [Gfx8 Gfx9: 43, Gfx10_3: 235, Gfx11 Gfx12: 11] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotGt)) "The lanes where !(a > b).";
    v_cmp_nle_f16: Vopc [Gfx8 Gfx9: 44, Gfx10_3: 236, Gfx11 Gfx12: 12] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotLe)) "The lanes where !(a <= b).";
    v_cmp_neq_f16: Vopc [Gfx8 Gfx9: 45, Gfx10_3: 237, Gfx11 Gfx12: 13] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotEq)) "The lanes where !(a == b).";
    v_cmp_nlt_f16: Vopc [Gfx8 Gfx9: 46, Gfx10_3: 238, Gfx11 Gfx12: 14] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotLt)) "The lanes where !(a < b).";
    v_cmp_class_f16: Vopc [Gfx8 Gfx9: 20, Gfx10_3: 143, Gfx11 Gfx12: 125] (F16 B32) -> (Mask) Valu {NEG_ABS} "The lanes where a is of a class (NaN, infinity, zero...) that b lists.";

    v_cmp_lt_i32: Vopc [Gfx8 Gfx9: 193, Gfx10_3: 129, Gfx11 Gfx12: 65] (I32 I32) -> (Mask) Valu {} does(Compare(Lt)) "The lanes where a < b.";
    v_cmp_eq_i32: Vopc [Gfx8 Gfx9: 194, Gfx10_3: 130, Gfx11 Gfx12: 66] (I32 I32) -> (Mask) Valu {} does(Compare(Eq)) "The lanes where a == b.";
    v_cmp_le_i32: Vopc [Gfx8 Gfx9: 195, Gfx10_3: 131, Gfx11 Gfx12: 67] (I32 I32) -> (Mask) Valu {} does(Compare(Le)) "The lanes where a <= b.";
    v_cmp_gt_i32: Vopc [Gfx8 Gfx9: 196, Gfx10_3: 132, Gfx11 Gfx12: 68] (I32 I32) -> (Mask) Valu {} does(Compare(Gt)) "The lanes where a > b.";
    v_cmp_lg_i32: Vopc [Gfx8 Gfx9: 197 "v_cmp_ne_i32", Gfx10_3: 133 "v_cmp_ne_i32", Gfx11 Gfx12: 69 "v_cmp_ne_i32"] (I32 I32) -> (Mask) Valu {} does(Compare(Ne)) "The lanes where a != b.";
    v_cmp_ge_i32: Vopc [Gfx8 Gfx9: 198, Gfx10_3: 134, Gfx11 Gfx12: 70] (I32 I32) -> (Mask) Valu {} does(Compare(Ge)) "The lanes where a >= b.";

    v_cmp_lt_u32: Vopc [Gfx8 Gfx9: 201, Gfx10_3: 193, Gfx11 Gfx12: 73] (U32 U32) -> (Mask) Valu {} does(Compare(Lt)) "The lanes where a < b.";
    v_cmp_eq_u32: Vopc [Gfx8 Gfx9: 202, Gfx10_3: 194, Gfx11 Gfx12: 74] (U32 U32) -> (Mask) Valu {} does(Compare(Eq)) "The lanes where a == b.";
    v_cmp_le_u32: Vopc [Gfx8 Gfx9: 203, Gfx10_3: 195, Gfx11 Gfx12: 75] (U32 U32) -> (Mask) Valu {} does(Compare(Le)) "The lanes where a <= b.";
    v_cmp_gt_u32: Vopc [Gfx8 Gfx9: 204, Gfx10_3: 196, Gfx11 Gfx12: 76] (U32 U32) -> (Mask) Valu {} does(Compare(Gt)) "The lanes where a > b.";
    v_cmp_lg_u32: Vopc [Gfx8 Gfx9: 205 "v_cmp_ne_u32", Gfx10_3: 197 "v_cmp_ne_u32", Gfx11 Gfx12: 77 "v_cmp_ne_u32"] (U32 U32) -> (Mask) Valu {} does(Compare(Ne)) "The lanes where a != b.";
    v_cmp_ge_u32: Vopc [Gfx8 Gfx9: 206, Gfx10_3: 198, Gfx11 Gfx12: 78] (U32 U32) -> (Mask) Valu {} does(Compare(Ge)) "The lanes where a >= b.";

    v_cmp_lt_i16: Vopc [Gfx8 Gfx9: 161, Gfx10_3: 137, Gfx11 Gfx12: 49] (I16 I16) -> (Mask) Valu {} does(Compare(Lt)) "The lanes where a < b.";
    v_cmp_eq_i16: Vopc [Gfx8 Gfx9: 162, Gfx10_3: 138, Gfx11 Gfx12: 50] (I16 I16) -> (Mask) Valu {} does(Compare(Eq)) "The lanes where a == b.";
    v_cmp_le_i16: Vopc [Gfx8 Gfx9: 163, Gfx10_3: 139, Gfx11 Gfx12: 51] (I16 I16) -> (Mask) Valu {} does(Compare(Le)) "The lanes where a <= b.";
    v_cmp_gt_i16: Vopc [Gfx8 Gfx9: 164, Gfx10_3: 140, Gfx11 Gfx12: 52] (I16 I16) -> (Mask) Valu {} does(Compare(Gt)) "The lanes where a > b.";
    v_cmp_lg_i16: Vopc [Gfx8 Gfx9: 165 "v_cmp_ne_i16", Gfx10_3: 141 "v_cmp_ne_i16", Gfx11 Gfx12: 53 "v_cmp_ne_i16"] (I16 I16) -> (Mask) Valu {} does(Compare(Ne)) "The lanes where a != b.";
    v_cmp_ge_i16: Vopc [Gfx8 Gfx9: 166, Gfx10_3: 142, Gfx11 Gfx12: 54] (I16 I16) -> (Mask) Valu {} does(Compare(Ge)) "The lanes where a >= b.";

    v_cmp_lt_u16: Vopc [Gfx8 Gfx9 Gfx10_3: 169, Gfx11 Gfx12: 57] (U16 U16) -> (Mask) Valu {} does(Compare(Lt)) "The lanes where a < b.";
    v_cmp_eq_u16: Vopc [Gfx8 Gfx9 Gfx10_3: 170, Gfx11 Gfx12: 58] (U16 U16) -> (Mask) Valu {} does(Compare(Eq)) "The lanes where a == b.";
    v_cmp_le_u16: Vopc [Gfx8 Gfx9 Gfx10_3: 171, Gfx11 Gfx12: 59] (U16 U16) -> (Mask) Valu {} does(Compare(Le)) "The lanes where a <= b.";
    v_cmp_gt_u16: Vopc [Gfx8 Gfx9 Gfx10_3: 172, Gfx11 Gfx12: 60] (U16 U16) -> (Mask) Valu {} does(Compare(Gt)) "The lanes where a > b.";
    v_cmp_lg_u16: Vopc [Gfx8 Gfx9 Gfx10_3: 173 "v_cmp_ne_u16", Gfx11 Gfx12: 61 "v_cmp_ne_u16"] (U16 U16) -> (Mask) Valu {} does(Compare(Ne)) "The lanes where a != b.";
    v_cmp_ge_u16: Vopc [Gfx8 Gfx9 Gfx10_3: 174, Gfx11 Gfx12: 62] (U16 U16) -> (Mask) Valu {} does(Compare(Ge)) "The lanes where a >= b.";

    v_cmp_lt_i64: Vopc [Gfx8 Gfx9: 225, Gfx10_3: 161, Gfx11 Gfx12: 81] (I64 I64) -> (Mask) Valu64 {} does(Compare(Lt)) "The lanes where a < b.";
    v_cmp_eq_i64: Vopc [Gfx8 Gfx9: 226, Gfx10_3: 162, Gfx11 Gfx12: 82] (I64 I64) -> (Mask) Valu64 {} does(Compare(Eq)) "The lanes where a == b.";
    v_cmp_le_i64: Vopc [Gfx8 Gfx9: 227, Gfx10_3: 163, Gfx11 Gfx12: 83] (I64 I64) -> (Mask) Valu64 {} does(Compare(Le)) "The lanes where a <= b.";
    v_cmp_gt_i64: Vopc [Gfx8 Gfx9: 228, Gfx10_3: 164, Gfx11 Gfx12: 84] (I64 I64) -> (Mask) Valu64 {} does(Compare(Gt)) "The lanes where a > b.";
    v_cmp_lg_i64: Vopc [Gfx8 Gfx9: 229 "v_cmp_ne_i64", Gfx10_3: 165 "v_cmp_ne_i64", Gfx11 Gfx12: 85 "v_cmp_ne_i64"] (I64 I64) -> (Mask) Valu64 {} does(Compare(Ne)) "The lanes where a != b.";
    v_cmp_ge_i64: Vopc [Gfx8 Gfx9: 230, Gfx10_3: 166, Gfx11 Gfx12: 86] (I64 I64) -> (Mask) Valu64 {} does(Compare(Ge)) "The lanes where a >= b.";

    v_cmp_lt_u64: Vopc [Gfx8 Gfx9: 233, Gfx10_3: 225, Gfx11 Gfx12: 89] (U64 U64) -> (Mask) Valu64 {} does(Compare(Lt)) "The lanes where a < b.";
    v_cmp_eq_u64: Vopc [Gfx8 Gfx9: 234, Gfx10_3: 226, Gfx11 Gfx12: 90] (U64 U64) -> (Mask) Valu64 {} does(Compare(Eq)) "The lanes where a == b.";
    v_cmp_le_u64: Vopc [Gfx8 Gfx9: 235, Gfx10_3: 227, Gfx11 Gfx12: 91] (U64 U64) -> (Mask) Valu64 {} does(Compare(Le)) "The lanes where a <= b.";
    v_cmp_gt_u64: Vopc [Gfx8 Gfx9: 236, Gfx10_3: 228, Gfx11 Gfx12: 92] (U64 U64) -> (Mask) Valu64 {} does(Compare(Gt)) "The lanes where a > b.";
    v_cmp_lg_u64: Vopc [Gfx8 Gfx9: 237 "v_cmp_ne_u64", Gfx10_3: 229 "v_cmp_ne_u64", Gfx11 Gfx12: 93 "v_cmp_ne_u64"] (U64 U64) -> (Mask) Valu64 {} does(Compare(Ne)) "The lanes where a != b.";
    v_cmp_ge_u64: Vopc [Gfx8 Gfx9: 238, Gfx10_3: 230, Gfx11 Gfx12: 94] (U64 U64) -> (Mask) Valu64 {} does(Compare(Ge)) "The lanes where a >= b.";
    v_cmp_lt_f64: Vopc [Gfx8 Gfx9: 97, Gfx10_3 Gfx11 Gfx12: 33] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(Lt)) "The lanes where a < b.";
    v_cmp_eq_f64: Vopc [Gfx8 Gfx9: 98, Gfx10_3 Gfx11 Gfx12: 34] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(Eq)) "The lanes where a == b.";
    v_cmp_le_f64: Vopc [Gfx8 Gfx9: 99, Gfx10_3 Gfx11 Gfx12: 35] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(Le)) "The lanes where a <= b.";
    v_cmp_gt_f64: Vopc [Gfx8 Gfx9: 100, Gfx10_3 Gfx11 Gfx12: 36] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(Gt)) "The lanes where a > b.";
    v_cmp_lg_f64: Vopc [Gfx8 Gfx9: 101, Gfx10_3 Gfx11 Gfx12: 37] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(Ne)) "The lanes where a < b or a > b.";
    v_cmp_ge_f64: Vopc [Gfx8 Gfx9: 102, Gfx10_3 Gfx11 Gfx12: 38] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(Ge)) "The lanes where a >= b.";
    v_cmp_o_f64: Vopc [Gfx8 Gfx9: 103, Gfx10_3 Gfx11 Gfx12: 39] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(Ordered)) "The lanes where neither is NaN.";
    v_cmp_u_f64: Vopc [Gfx8 Gfx9: 104, Gfx10_3 Gfx11 Gfx12: 40] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(Unordered)) "The lanes where either is NaN.";
    v_cmp_nge_f64: Vopc [Gfx8 Gfx9: 105, Gfx10_3 Gfx11 Gfx12: 41] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(NotGe)) "The lanes where !(a >= b).";
    v_cmp_nlg_f64: Vopc [Gfx8 Gfx9: 106, Gfx10_3 Gfx11 Gfx12: 42] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(NotNe)) "The lanes where a == b or either is NaN.";
    v_cmp_ngt_f64: Vopc [Gfx8 Gfx9: 107, Gfx10_3 Gfx11 Gfx12: 43] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(NotGt)) "The lanes where !(a > b).";
    v_cmp_nle_f64: Vopc [Gfx8 Gfx9: 108, Gfx10_3 Gfx11 Gfx12: 44] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(NotLe)) "The lanes where !(a <= b).";
    v_cmp_neq_f64: Vopc [Gfx8 Gfx9: 109, Gfx10_3 Gfx11 Gfx12: 45] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(NotEq)) "The lanes where !(a == b).";
    v_cmp_nlt_f64: Vopc [Gfx8 Gfx9: 110, Gfx10_3 Gfx11 Gfx12: 46] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(NotLt)) "The lanes where !(a < b).";
    v_cmp_class_f64: Vopc [Gfx8 Gfx9: 18, Gfx10_3: 168, Gfx11 Gfx12: 127] (F64 B32) -> (Mask) Double {NEG_ABS} "The lanes where a is of a class (NaN, infinity, zero...) that b lists.";

    v_cmpx_lt_f32: Vopc [Gfx8 Gfx9: 81, Gfx10_3: 17, Gfx11 Gfx12: 145] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Lt)) "Keeps active the lanes where a < b.";
    v_cmpx_eq_f32: Vopc [Gfx8 Gfx9: 82, Gfx10_3: 18, Gfx11 Gfx12: 146] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Eq)) "Keeps active the lanes where a == b.";
    v_cmpx_le_f32: Vopc [Gfx8 Gfx9: 83, Gfx10_3: 19, Gfx11 Gfx12: 147] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Le)) "Keeps active the lanes where a <= b.";
    v_cmpx_gt_f32: Vopc [Gfx8 Gfx9: 84, Gfx10_3: 20, Gfx11 Gfx12: 148] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Gt)) "Keeps active the lanes where a > b.";
    v_cmpx_lg_f32: Vopc [Gfx8 Gfx9: 85, Gfx10_3: 21, Gfx11 Gfx12: 149] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Ne)) "Keeps active the lanes where a < b or a > b.";
    v_cmpx_ge_f32: Vopc [Gfx8 Gfx9: 86, Gfx10_3: 22, Gfx11 Gfx12: 150] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Ge)) "Keeps active the lanes where a >= b.";
    v_cmpx_o_f32: Vopc [Gfx8 Gfx9: 87, Gfx10_3: 23, Gfx11 Gfx12: 151] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Ordered)) "Keeps active the lanes where neither is NaN.";
    v_cmpx_u_f32: Vopc [Gfx8 Gfx9: 88, Gfx10_3: 24, Gfx11 Gfx12: 152] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Unordered)) "Keeps active the lanes where either is NaN.";
    v_cmpx_nge_f32: Vopc [Gfx8 Gfx9: 89, Gfx10_3: 25, Gfx11 Gfx12: 153] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotGe)) "Keeps active the lanes where !(a >= b).";
    v_cmpx_nlg_f32: Vopc [Gfx8 Gfx9: 90, Gfx10_3: 26, Gfx11 Gfx12: 154] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotNe)) "Keeps active the lanes where a == b or either is NaN.";
    v_cmpx_ngt_f32: Vopc [Gfx8 Gfx9: 91, Gfx10_3: 27, Gfx11 Gfx12: 155] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotGt)) "Keeps active the lanes where !(a > b).";
    v_cmpx_nle_f32: Vopc [Gfx8 Gfx9: 92, Gfx10_3: 28, Gfx11 Gfx12: 156] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotLe)) "Keeps active the lanes where !(a <= b).";
    v_cmpx_neq_f32: Vopc [Gfx8 Gfx9: 93, Gfx10_3: 29, Gfx11 Gfx12: 157] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotEq)) "Keeps active the lanes where !(a == b).";
    v_cmpx_nlt_f32: Vopc [Gfx8 Gfx9: 94, Gfx10_3: 30, Gfx11 Gfx12: 158] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotLt)) "Keeps active the lanes where !(a < b).";
    v_cmpx_class_f32: Vopc [Gfx8 Gfx9: 17, Gfx10_3: 152, Gfx11 Gfx12: 254] (F32 B32) -> (Mask) Valu {WRITES_EXEC NEG_ABS} "Keeps active the lanes where a is of a class (NaN, infinity, zero...) that b lists.";

    v_cmpx_lt_f16: Vopc [Gfx8 Gfx9: 49, Gfx10_3: 217, Gfx11 Gfx12: 129] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Lt)) "Keeps active the lanes where a < b.";
    v_cmpx_eq_f16: Vopc [Gfx8 Gfx9: 50, Gfx10_3: 218, Gfx11 Gfx12: 130] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Eq)) "Keeps active the lanes where a == b.";
    v_cmpx_le_f16: Vopc [Gfx8 Gfx9: 51, Gfx10_3: 219, Gfx11 Gfx12: 131] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Le)) "Keeps active the lanes where a <= b.";
    v_cmpx_gt_f16: Vopc [Gfx8 Gfx9: 52, Gfx10_3: 220, Gfx11 Gfx12: 132] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Gt)) "Keeps active the lanes where a > b.";
    v_cmpx_lg_f16: Vopc [Gfx8 Gfx9: 53, Gfx10_3: 221, Gfx11 Gfx12: 133] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Ne)) "Keeps active the lanes where a < b or a > b.";
    v_cmpx_ge_f16: Vopc [Gfx8 Gfx9: 54, Gfx10_3: 222, Gfx11 Gfx12: 134] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Ge)) "Keeps active the lanes where a >= b.";
    v_cmpx_o_f16: Vopc [Gfx8 Gfx9: 55, Gfx10_3: 223, Gfx11 Gfx12: 135] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Ordered)) "Keeps active the lanes where neither is NaN.";
    v_cmpx_u_f16: Vopc [Gfx8 Gfx9: 56, Gfx10_3: 248, Gfx11 Gfx12: 136] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Unordered)) "Keeps active the lanes where either is NaN.";
    v_cmpx_nge_f16: Vopc [Gfx8 Gfx9: 57, Gfx10_3: 249, Gfx11 Gfx12: 137] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotGe)) "Keeps active the lanes where !(a >= b).";
    v_cmpx_nlg_f16: Vopc [Gfx8 Gfx9: 58, Gfx10_3: 250, Gfx11 Gfx12: 138] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotNe)) "Keeps active the lanes where a == b or either is NaN.";
    v_cmpx_ngt_f16: Vopc [Gfx8 Gfx9: 59, Gfx10_3: 251, Gfx11 Gfx12: 139] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotGt)) "Keeps active the lanes where !(a > b).";
    v_cmpx_nle_f16: Vopc [Gfx8 Gfx9: 60, Gfx10_3: 252, Gfx11 Gfx12: 140] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotLe)) "Keeps active the lanes where !(a <= b).";
    v_cmpx_neq_f16: Vopc [Gfx8 Gfx9: 61, Gfx10_3: 253, Gfx11 Gfx12: 141] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotEq)) "Keeps active the lanes where !(a == b).";
    v_cmpx_nlt_f16: Vopc [Gfx8 Gfx9: 62, Gfx10_3: 254, Gfx11 Gfx12: 142] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotLt)) "Keeps active the lanes where !(a < b).";
    v_cmpx_class_f16: Vopc [Gfx8 Gfx9: 21, Gfx10_3: 159, Gfx11 Gfx12: 253] (F16 B32) -> (Mask) Valu {WRITES_EXEC NEG_ABS} "Keeps active the lanes where a is of a class (NaN, infinity, zero...) that b lists.";

    v_cmpx_lt_i32: Vopc [Gfx8 Gfx9: 209, Gfx10_3: 145, Gfx11 Gfx12: 193] (I32 I32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Lt)) "Keeps active the lanes where a < b.";
    v_cmpx_eq_i32: Vopc [Gfx8 Gfx9: 210, Gfx10_3: 146, Gfx11 Gfx12: 194] (I32 I32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Eq)) "Keeps active the lanes where a == b.";
    v_cmpx_le_i32: Vopc [Gfx8 Gfx9: 211, Gfx10_3: 147, Gfx11 Gfx12: 195] (I32 I32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Le)) "Keeps active the lanes where a <= b.";
    v_cmpx_gt_i32: Vopc [Gfx8 Gfx9: 212, Gfx10_3: 148, Gfx11 Gfx12: 196] (I32 I32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Gt)) "Keeps active the lanes where a > b.";
    v_cmpx_lg_i32: Vopc [Gfx8 Gfx9: 213 "v_cmpx_ne_i32", Gfx10_3: 149 "v_cmpx_ne_i32", Gfx11 Gfx12: 197 "v_cmpx_ne_i32"] (I32 I32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Ne)) "Keeps active the lanes where a != b.";
    v_cmpx_ge_i32: Vopc [Gfx8 Gfx9: 214, Gfx10_3: 150, Gfx11 Gfx12: 198] (I32 I32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Ge)) "Keeps active the lanes where a >= b.";

    v_cmpx_lt_u32: Vopc [Gfx8 Gfx9: 217, Gfx10_3: 209, Gfx11 Gfx12: 201] (U32 U32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Lt)) "Keeps active the lanes where a < b.";
    v_cmpx_eq_u32: Vopc [Gfx8 Gfx9: 218, Gfx10_3: 210, Gfx11 Gfx12: 202] (U32 U32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Eq)) "Keeps active the lanes where a == b.";
    v_cmpx_le_u32: Vopc [Gfx8 Gfx9: 219, Gfx10_3: 211, Gfx11 Gfx12: 203] (U32 U32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Le)) "Keeps active the lanes where a <= b.";
    v_cmpx_gt_u32: Vopc [Gfx8 Gfx9: 220, Gfx10_3: 212, Gfx11 Gfx12: 204] (U32 U32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Gt)) "Keeps active the lanes where a > b.";
    v_cmpx_lg_u32: Vopc [Gfx8 Gfx9: 221 "v_cmpx_ne_u32", Gfx10_3: 213 "v_cmpx_ne_u32", Gfx11 Gfx12: 205 "v_cmpx_ne_u32"] (U32 U32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Ne)) "Keeps active the lanes where a != b.";
    v_cmpx_ge_u32: Vopc [Gfx8 Gfx9: 222, Gfx10_3: 214, Gfx11 Gfx12: 206] (U32 U32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Ge)) "Keeps active the lanes where a >= b.";

    v_cmpx_lt_i16: Vopc [Gfx8 Gfx9 Gfx11 Gfx12: 177, Gfx10_3: 153] (I16 I16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Lt)) "Keeps active the lanes where a < b.";
    v_cmpx_eq_i16: Vopc [Gfx8 Gfx9 Gfx11 Gfx12: 178, Gfx10_3: 154] (I16 I16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Eq)) "Keeps active the lanes where a == b.";
    v_cmpx_le_i16: Vopc [Gfx8 Gfx9 Gfx11 Gfx12: 179, Gfx10_3: 155] (I16 I16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Le)) "Keeps active the lanes where a <= b.";
    v_cmpx_gt_i16: Vopc [Gfx8 Gfx9 Gfx11 Gfx12: 180, Gfx10_3: 156] (I16 I16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Gt)) "Keeps active the lanes where a > b.";
    v_cmpx_lg_i16: Vopc [Gfx8 Gfx9 Gfx11 Gfx12: 181 "v_cmpx_ne_i16", Gfx10_3: 157 "v_cmpx_ne_i16"] (I16 I16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Ne)) "Keeps active the lanes where a != b.";
    v_cmpx_ge_i16: Vopc [Gfx8 Gfx9 Gfx11 Gfx12: 182, Gfx10_3: 158] (I16 I16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Ge)) "Keeps active the lanes where a >= b.";

    v_cmpx_lt_u16: Vopc [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 185] (U16 U16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Lt)) "Keeps active the lanes where a < b.";
    v_cmpx_eq_u16: Vopc [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 186] (U16 U16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Eq)) "Keeps active the lanes where a == b.";
    v_cmpx_le_u16: Vopc [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 187] (U16 U16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Le)) "Keeps active the lanes where a <= b.";
    v_cmpx_gt_u16: Vopc [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 188] (U16 U16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Gt)) "Keeps active the lanes where a > b.";
    v_cmpx_lg_u16: Vopc [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 189 "v_cmpx_ne_u16"] (U16 U16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Ne)) "Keeps active the lanes where a != b.";
    v_cmpx_ge_u16: Vopc [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 190] (U16 U16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Ge)) "Keeps active the lanes where a >= b.";

    v_cmpx_lt_i64: Vopc [Gfx8 Gfx9: 241, Gfx10_3: 177, Gfx11 Gfx12: 209] (I64 I64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Lt)) "Keeps active the lanes where a < b.";
    v_cmpx_eq_i64: Vopc [Gfx8 Gfx9: 242, Gfx10_3: 178, Gfx11 Gfx12: 210] (I64 I64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Eq)) "Keeps active the lanes where a == b.";
    v_cmpx_le_i64: Vopc [Gfx8 Gfx9: 243, Gfx10_3: 179, Gfx11 Gfx12: 211] (I64 I64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Le)) "Keeps active the lanes where a <= b.";
    v_cmpx_gt_i64: Vopc [Gfx8 Gfx9: 244, Gfx10_3: 180, Gfx11 Gfx12: 212] (I64 I64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Gt)) "Keeps active the lanes where a > b.";
    v_cmpx_lg_i64: Vopc [Gfx8 Gfx9: 245 "v_cmpx_ne_i64", Gfx10_3: 181 "v_cmpx_ne_i64", Gfx11 Gfx12: 213 "v_cmpx_ne_i64"] (I64 I64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Ne)) "Keeps active the lanes where a != b.";
    v_cmpx_ge_i64: Vopc [Gfx8 Gfx9: 246, Gfx10_3: 182, Gfx11 Gfx12: 214] (I64 I64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Ge)) "Keeps active the lanes where a >= b.";

    v_cmpx_lt_u64: Vopc [Gfx8 Gfx9: 249, Gfx10_3: 241, Gfx11 Gfx12: 217] (U64 U64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Lt)) "Keeps active the lanes where a < b.";
    v_cmpx_eq_u64: Vopc [Gfx8 Gfx9: 250, Gfx10_3: 242, Gfx11 Gfx12: 218] (U64 U64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Eq)) "Keeps active the lanes where a == b.";
    v_cmpx_le_u64: Vopc [Gfx8 Gfx9: 251, Gfx10_3: 243, Gfx11 Gfx12: 219] (U64 U64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Le)) "Keeps active the lanes where a <= b.";
    v_cmpx_gt_u64: Vopc [Gfx8 Gfx9: 252, Gfx10_3: 244, Gfx11 Gfx12: 220] (U64 U64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Gt)) "Keeps active the lanes where a > b.";
    v_cmpx_lg_u64: Vopc [Gfx8 Gfx9: 253 "v_cmpx_ne_u64", Gfx10_3: 245 "v_cmpx_ne_u64", Gfx11 Gfx12: 221 "v_cmpx_ne_u64"] (U64 U64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Ne)) "Keeps active the lanes where a != b.";
    v_cmpx_ge_u64: Vopc [Gfx8 Gfx9: 254, Gfx10_3: 246, Gfx11 Gfx12: 222] (U64 U64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Ge)) "Keeps active the lanes where a >= b.";
    v_cmpx_lt_f64: Vopc [Gfx8 Gfx9: 113, Gfx10_3: 49, Gfx11 Gfx12: 161] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Lt)) "Keeps active the lanes where a < b.";
    v_cmpx_eq_f64: Vopc [Gfx8 Gfx9: 114, Gfx10_3: 50, Gfx11 Gfx12: 162] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Eq)) "Keeps active the lanes where a == b.";
    v_cmpx_le_f64: Vopc [Gfx8 Gfx9: 115, Gfx10_3: 51, Gfx11 Gfx12: 163] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Le)) "Keeps active the lanes where a <= b.";
    v_cmpx_gt_f64: Vopc [Gfx8 Gfx9: 116, Gfx10_3: 52, Gfx11 Gfx12: 164] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Gt)) "Keeps active the lanes where a > b.";
    v_cmpx_lg_f64: Vopc [Gfx8 Gfx9: 117, Gfx10_3: 53, Gfx11 Gfx12: 165] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Ne)) "Keeps active the lanes where a < b or a > b.";
    v_cmpx_ge_f64: Vopc [Gfx8 Gfx9: 118, Gfx10_3: 54, Gfx11 Gfx12: 166] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Ge)) "Keeps active the lanes where a >= b.";
    v_cmpx_o_f64: Vopc [Gfx8 Gfx9: 119, Gfx10_3: 55, Gfx11 Gfx12: 167] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Ordered)) "Keeps active the lanes where neither is NaN.";
    v_cmpx_u_f64: Vopc [Gfx8 Gfx9: 120, Gfx10_3: 56, Gfx11 Gfx12: 168] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Unordered)) "Keeps active the lanes where either is NaN.";
    v_cmpx_nge_f64: Vopc [Gfx8 Gfx9: 121, Gfx10_3: 57, Gfx11 Gfx12: 169] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotGe)) "Keeps active the lanes where !(a >= b).";
    v_cmpx_nlg_f64: Vopc [Gfx8 Gfx9: 122, Gfx10_3: 58, Gfx11 Gfx12: 170] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotNe)) "Keeps active the lanes where a == b or either is NaN.";
    v_cmpx_ngt_f64: Vopc [Gfx8 Gfx9: 123, Gfx10_3: 59, Gfx11 Gfx12: 171] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotGt)) "Keeps active the lanes where !(a > b).";
    v_cmpx_nle_f64: Vopc [Gfx8 Gfx9: 124, Gfx10_3: 60, Gfx11 Gfx12: 172] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotLe)) "Keeps active the lanes where !(a <= b).";
    v_cmpx_neq_f64: Vopc [Gfx8 Gfx9: 125, Gfx10_3: 61, Gfx11 Gfx12: 173] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotEq)) "Keeps active the lanes where !(a == b).";
    v_cmpx_nlt_f64: Vopc [Gfx8 Gfx9: 126, Gfx10_3: 62, Gfx11 Gfx12: 174] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotLt)) "Keeps active the lanes where !(a < b).";
    v_cmpx_class_f64: Vopc [Gfx8 Gfx9: 19, Gfx10_3: 184, Gfx11 Gfx12: 255] (F64 B32) -> (Mask) Double {WRITES_EXEC NEG_ABS} "Keeps active the lanes where a is of a class (NaN, infinity, zero...) that b lists.";
} } }
