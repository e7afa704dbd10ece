//! Vector comparisons: one bit for each lane, in a mask or straight into exec.
//!
//! The columns are explained in the parent module.

macro_rules! vector_compare_rows { ([$next:ident $($later:ident)*] $($rows:tt)*) => { $next! { [$($later)*] $($rows)*
    v_cmp_lt_f32: Vopc [65, 65, 1, 17] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Lt)) "The lanes where a < b.";
    v_cmp_eq_f32: Vopc [66, 66, 2, 18] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Eq)) "The lanes where a == b.";
    v_cmp_le_f32: Vopc [67, 67, 3, 19] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Le)) "The lanes where a <= b.";
    v_cmp_gt_f32: Vopc [68, 68, 4, 20] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Gt)) "The lanes where a > b.";
    v_cmp_lg_f32: Vopc [69, 69, 5, 21] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Ne)) "The lanes where a < b or a > b.";
    v_cmp_ge_f32: Vopc [70, 70, 6, 22] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Ge)) "The lanes where a >= b.";
    v_cmp_o_f32: Vopc [71, 71, 7, 23] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Ordered)) "The lanes where neither is NaN.";
    v_cmp_u_f32: Vopc [72, 72, 8, 24] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Unordered)) "The lanes where either is NaN.";
    v_cmp_nge_f32: Vopc [73, 73, 9, 25] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotGe)) "The lanes where !(a >= b).";
    v_cmp_nlg_f32: Vopc [74, 74, 10, 26] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotNe)) "The lanes where a == b or either is NaN.";
    v_cmp_ngt_f32: Vopc [75, 75, 11, 27] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotGt)) "The lanes where !(a > b).";
    v_cmp_nle_f32: Vopc [76, 76, 12, 28] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotLe)) "The lanes where !(a <= b).";
    v_cmp_neq_f32: Vopc [77, 77, 13, 29] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotEq)) "The lanes where !(a == b).";
    v_cmp_nlt_f32: Vopc [78, 78, 14, 30] (F32 F32) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotLt)) "The lanes where !(a < b).";
    v_cmp_class_f32: Vopc [16, 16, 136, 126] (F32 B32) -> (Mask) Valu {NEG_ABS} "The lanes where a is of a class (NaN, infinity, zero...) that b lists.";

    v_cmp_lt_f16: Vopc [33, 33, 201, 1] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Lt)) "The lanes where a < b.";
    v_cmp_eq_f16: Vopc [34, 34, 202, 2] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Eq)) "The lanes where a == b.";
    v_cmp_le_f16: Vopc [35, 35, 203, 3] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Le)) "The lanes where a <= b.";
    v_cmp_gt_f16: Vopc [36, 36, 204, 4] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Gt)) "The lanes where a > b.";
    v_cmp_lg_f16: Vopc [37, 37, 205, 5] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Ne)) "The lanes where a < b or a > b.";
    v_cmp_ge_f16: Vopc [38, 38, 206, 6] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Ge)) "The lanes where a >= b.";
    v_cmp_o_f16: Vopc [39, 39, 207, 7] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Ordered)) "The lanes where neither is NaN.";
    v_cmp_u_f16: Vopc [40, 40, 232, 8] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(Unordered)) "The lanes where either is NaN.";
    v_cmp_nge_f16: Vopc [41, 41, 233, 9] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotGe)) "The lanes where !(a >= b).";
    v_cmp_nlg_f16: Vopc [42, 42, 234, 10] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotNe)) "The lanes where a == b or either is NaN.";
    v_cmp_ngt_f16: Vopc [43, 43, 235, 11] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotGt)) "The lanes where !(a > b).";
    v_cmp_nle_f16: Vopc [44, 44, 236, 12] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotLe)) "The lanes where !(a <= b).";
    v_cmp_neq_f16: Vopc [45, 45, 237, 13] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotEq)) "The lanes where !(a == b).";
    v_cmp_nlt_f16: Vopc [46, 46, 238, 14] (F16 F16) -> (Mask) Valu {CLAMP NEG_ABS} does(Compare(NotLt)) "The lanes where !(a < b).";
    v_cmp_class_f16: Vopc [20, 20, 143, 125] (F16 B32) -> (Mask) Valu {NEG_ABS} "The lanes where a is of a class (NaN, infinity, zero...) that b lists.";

    v_cmp_lt_i32: Vopc [193, 193, 129, 65] (I32 I32) -> (Mask) Valu {} does(Compare(Lt)) "The lanes where a < b.";
    v_cmp_eq_i32: Vopc [194, 194, 130, 66] (I32 I32) -> (Mask) Valu {} does(Compare(Eq)) "The lanes where a == b.";
    v_cmp_le_i32: Vopc [195, 195, 131, 67] (I32 I32) -> (Mask) Valu {} does(Compare(Le)) "The lanes where a <= b.";
    v_cmp_gt_i32: Vopc [196, 196, 132, 68] (I32 I32) -> (Mask) Valu {} does(Compare(Gt)) "The lanes where a > b.";
    v_cmp_lg_i32: Vopc [197 "v_cmp_ne_i32", 197 "v_cmp_ne_i32", 133 "v_cmp_ne_i32", 69 "v_cmp_ne_i32"] (I32 I32) -> (Mask) Valu {} does(Compare(Ne)) "The lanes where a != b.";
    v_cmp_ge_i32: Vopc [198, 198, 134, 70] (I32 I32) -> (Mask) Valu {} does(Compare(Ge)) "The lanes where a >= b.";

    v_cmp_lt_u32: Vopc [201, 201, 193, 73] (U32 U32) -> (Mask) Valu {} does(Compare(Lt)) "The lanes where a < b.";
    v_cmp_eq_u32: Vopc [202, 202, 194, 74] (U32 U32) -> (Mask) Valu {} does(Compare(Eq)) "The lanes where a == b.";
    v_cmp_le_u32: Vopc [203, 203, 195, 75] (U32 U32) -> (Mask) Valu {} does(Compare(Le)) "The lanes where a <= b.";
    v_cmp_gt_u32: Vopc [204, 204, 196, 76] (U32 U32) -> (Mask) Valu {} does(Compare(Gt)) "The lanes where a > b.";
    v_cmp_lg_u32: Vopc [205 "v_cmp_ne_u32", 205 "v_cmp_ne_u32", 197 "v_cmp_ne_u32", 77 "v_cmp_ne_u32"] (U32 U32) -> (Mask) Valu {} does(Compare(Ne)) "The lanes where a != b.";
    v_cmp_ge_u32: Vopc [206, 206, 198, 78] (U32 U32) -> (Mask) Valu {} does(Compare(Ge)) "The lanes where a >= b.";

    v_cmp_lt_i16: Vopc [161, 161, 137, 49] (I16 I16) -> (Mask) Valu {} does(Compare(Lt)) "The lanes where a < b.";
    v_cmp_eq_i16: Vopc [162, 162, 138, 50] (I16 I16) -> (Mask) Valu {} does(Compare(Eq)) "The lanes where a == b.";
    v_cmp_le_i16: Vopc [163, 163, 139, 51] (I16 I16) -> (Mask) Valu {} does(Compare(Le)) "The lanes where a <= b.";
    v_cmp_gt_i16: Vopc [164, 164, 140, 52] (I16 I16) -> (Mask) Valu {} does(Compare(Gt)) "The lanes where a > b.";
    v_cmp_lg_i16: Vopc [165 "v_cmp_ne_i16", 165 "v_cmp_ne_i16", 141 "v_cmp_ne_i16", 53 "v_cmp_ne_i16"] (I16 I16) -> (Mask) Valu {} does(Compare(Ne)) "The lanes where a != b.";
    v_cmp_ge_i16: Vopc [166, 166, 142, 54] (I16 I16) -> (Mask) Valu {} does(Compare(Ge)) "The lanes where a >= b.";

    v_cmp_lt_u16: Vopc [169, 169, 169, 57] (U16 U16) -> (Mask) Valu {} does(Compare(Lt)) "The lanes where a < b.";
    v_cmp_eq_u16: Vopc [170, 170, 170, 58] (U16 U16) -> (Mask) Valu {} does(Compare(Eq)) "The lanes where a == b.";
    v_cmp_le_u16: Vopc [171, 171, 171, 59] (U16 U16) -> (Mask) Valu {} does(Compare(Le)) "The lanes where a <= b.";
    v_cmp_gt_u16: Vopc [172, 172, 172, 60] (U16 U16) -> (Mask) Valu {} does(Compare(Gt)) "The lanes where a > b.";
    v_cmp_lg_u16: Vopc [173 "v_cmp_ne_u16", 173 "v_cmp_ne_u16", 173 "v_cmp_ne_u16", 61 "v_cmp_ne_u16"] (U16 U16) -> (Mask) Valu {} does(Compare(Ne)) "The lanes where a != b.";
    v_cmp_ge_u16: Vopc [174, 174, 174, 62] (U16 U16) -> (Mask) Valu {} does(Compare(Ge)) "The lanes where a >= b.";

    v_cmp_lt_i64: Vopc [225, 225, 161, 81] (I64 I64) -> (Mask) Valu64 {} does(Compare(Lt)) "The lanes where a < b.";
    v_cmp_eq_i64: Vopc [226, 226, 162, 82] (I64 I64) -> (Mask) Valu64 {} does(Compare(Eq)) "The lanes where a == b.";
    v_cmp_le_i64: Vopc [227, 227, 163, 83] (I64 I64) -> (Mask) Valu64 {} does(Compare(Le)) "The lanes where a <= b.";
    v_cmp_gt_i64: Vopc [228, 228, 164, 84] (I64 I64) -> (Mask) Valu64 {} does(Compare(Gt)) "The lanes where a > b.";
    v_cmp_lg_i64: Vopc [229 "v_cmp_ne_i64", 229 "v_cmp_ne_i64", 165 "v_cmp_ne_i64", 85 "v_cmp_ne_i64"] (I64 I64) -> (Mask) Valu64 {} does(Compare(Ne)) "The lanes where a != b.";
    v_cmp_ge_i64: Vopc [230, 230, 166, 86] (I64 I64) -> (Mask) Valu64 {} does(Compare(Ge)) "The lanes where a >= b.";

    v_cmp_lt_u64: Vopc [233, 233, 225, 89] (U64 U64) -> (Mask) Valu64 {} does(Compare(Lt)) "The lanes where a < b.";
    v_cmp_eq_u64: Vopc [234, 234, 226, 90] (U64 U64) -> (Mask) Valu64 {} does(Compare(Eq)) "The lanes where a == b.";
    v_cmp_le_u64: Vopc [235, 235, 227, 91] (U64 U64) -> (Mask) Valu64 {} does(Compare(Le)) "The lanes where a <= b.";
    v_cmp_gt_u64: Vopc [236, 236, 228, 92] (U64 U64) -> (Mask) Valu64 {} does(Compare(Gt)) "The lanes where a > b.";
    v_cmp_lg_u64: Vopc [237 "v_cmp_ne_u64", 237 "v_cmp_ne_u64", 229 "v_cmp_ne_u64", 93 "v_cmp_ne_u64"] (U64 U64) -> (Mask) Valu64 {} does(Compare(Ne)) "The lanes where a != b.";
    v_cmp_ge_u64: Vopc [238, 238, 230, 94] (U64 U64) -> (Mask) Valu64 {} does(Compare(Ge)) "The lanes where a >= b.";
    v_cmp_lt_f64: Vopc [97, 97, 33, 33] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(Lt)) "The lanes where a < b.";
    v_cmp_eq_f64: Vopc [98, 98, 34, 34] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(Eq)) "The lanes where a == b.";
    v_cmp_le_f64: Vopc [99, 99, 35, 35] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(Le)) "The lanes where a <= b.";
    v_cmp_gt_f64: Vopc [100, 100, 36, 36] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(Gt)) "The lanes where a > b.";
    v_cmp_lg_f64: Vopc [101, 101, 37, 37] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(Ne)) "The lanes where a < b or a > b.";
    v_cmp_ge_f64: Vopc [102, 102, 38, 38] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(Ge)) "The lanes where a >= b.";
    v_cmp_o_f64: Vopc [103, 103, 39, 39] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(Ordered)) "The lanes where neither is NaN.";
    v_cmp_u_f64: Vopc [104, 104, 40, 40] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(Unordered)) "The lanes where either is NaN.";
    v_cmp_nge_f64: Vopc [105, 105, 41, 41] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(NotGe)) "The lanes where !(a >= b).";
    v_cmp_nlg_f64: Vopc [106, 106, 42, 42] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(NotNe)) "The lanes where a == b or either is NaN.";
    v_cmp_ngt_f64: Vopc [107, 107, 43, 43] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(NotGt)) "The lanes where !(a > b).";
    v_cmp_nle_f64: Vopc [108, 108, 44, 44] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(NotLe)) "The lanes where !(a <= b).";
    v_cmp_neq_f64: Vopc [109, 109, 45, 45] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(NotEq)) "The lanes where !(a == b).";
    v_cmp_nlt_f64: Vopc [110, 110, 46, 46] (F64 F64) -> (Mask) Double {CLAMP NEG_ABS} does(Compare(NotLt)) "The lanes where !(a < b).";
    v_cmp_class_f64: Vopc [18, 18, 168, 127] (F64 B32) -> (Mask) Double {NEG_ABS} "The lanes where a is of a class (NaN, infinity, zero...) that b lists.";

    v_cmpx_lt_f32: Vopc [81, 81, 17, 145] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Lt)) "Keeps active the lanes where a < b.";
    v_cmpx_eq_f32: Vopc [82, 82, 18, 146] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Eq)) "Keeps active the lanes where a == b.";
    v_cmpx_le_f32: Vopc [83, 83, 19, 147] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Le)) "Keeps active the lanes where a <= b.";
    v_cmpx_gt_f32: Vopc [84, 84, 20, 148] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Gt)) "Keeps active the lanes where a > b.";
    v_cmpx_lg_f32: Vopc [85, 85, 21, 149] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Ne)) "Keeps active the lanes where a < b or a > b.";
    v_cmpx_ge_f32: Vopc [86, 86, 22, 150] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Ge)) "Keeps active the lanes where a >= b.";
    v_cmpx_o_f32: Vopc [87, 87, 23, 151] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Ordered)) "Keeps active the lanes where neither is NaN.";
    v_cmpx_u_f32: Vopc [88, 88, 24, 152] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Unordered)) "Keeps active the lanes where either is NaN.";
    v_cmpx_nge_f32: Vopc [89, 89, 25, 153] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotGe)) "Keeps active the lanes where !(a >= b).";
    v_cmpx_nlg_f32: Vopc [90, 90, 26, 154] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotNe)) "Keeps active the lanes where a == b or either is NaN.";
    v_cmpx_ngt_f32: Vopc [91, 91, 27, 155] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotGt)) "Keeps active the lanes where !(a > b).";
    v_cmpx_nle_f32: Vopc [92, 92, 28, 156] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotLe)) "Keeps active the lanes where !(a <= b).";
    v_cmpx_neq_f32: Vopc [93, 93, 29, 157] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotEq)) "Keeps active the lanes where !(a == b).";
    v_cmpx_nlt_f32: Vopc [94, 94, 30, 158] (F32 F32) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotLt)) "Keeps active the lanes where !(a < b).";
    v_cmpx_class_f32: Vopc [17, 17, 152, 254] (F32 B32) -> (Mask) Valu {WRITES_EXEC NEG_ABS} "Keeps active the lanes where a is of a class (NaN, infinity, zero...) that b lists.";

    v_cmpx_lt_f16: Vopc [49, 49, 217, 129] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Lt)) "Keeps active the lanes where a < b.";
    v_cmpx_eq_f16: Vopc [50, 50, 218, 130] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Eq)) "Keeps active the lanes where a == b.";
    v_cmpx_le_f16: Vopc [51, 51, 219, 131] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Le)) "Keeps active the lanes where a <= b.";
    v_cmpx_gt_f16: Vopc [52, 52, 220, 132] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Gt)) "Keeps active the lanes where a > b.";
    v_cmpx_lg_f16: Vopc [53, 53, 221, 133] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Ne)) "Keeps active the lanes where a < b or a > b.";
    v_cmpx_ge_f16: Vopc [54, 54, 222, 134] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Ge)) "Keeps active the lanes where a >= b.";
    v_cmpx_o_f16: Vopc [55, 55, 223, 135] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Ordered)) "Keeps active the lanes where neither is NaN.";
    v_cmpx_u_f16: Vopc [56, 56, 248, 136] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Unordered)) "Keeps active the lanes where either is NaN.";
    v_cmpx_nge_f16: Vopc [57, 57, 249, 137] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotGe)) "Keeps active the lanes where !(a >= b).";
    v_cmpx_nlg_f16: Vopc [58, 58, 250, 138] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotNe)) "Keeps active the lanes where a == b or either is NaN.";
    v_cmpx_ngt_f16: Vopc [59, 59, 251, 139] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotGt)) "Keeps active the lanes where !(a > b).";
    v_cmpx_nle_f16: Vopc [60, 60, 252, 140] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotLe)) "Keeps active the lanes where !(a <= b).";
    v_cmpx_neq_f16: Vopc [61, 61, 253, 141] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotEq)) "Keeps active the lanes where !(a == b).";
    v_cmpx_nlt_f16: Vopc [62, 62, 254, 142] (F16 F16) -> (Mask) Valu {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotLt)) "Keeps active the lanes where !(a < b).";
    v_cmpx_class_f16: Vopc [21, 21, 159, 253] (F16 B32) -> (Mask) Valu {WRITES_EXEC NEG_ABS} "Keeps active the lanes where a is of a class (NaN, infinity, zero...) that b lists.";

    v_cmpx_lt_i32: Vopc [209, 209, 145, 193] (I32 I32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Lt)) "Keeps active the lanes where a < b.";
    v_cmpx_eq_i32: Vopc [210, 210, 146, 194] (I32 I32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Eq)) "Keeps active the lanes where a == b.";
    v_cmpx_le_i32: Vopc [211, 211, 147, 195] (I32 I32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Le)) "Keeps active the lanes where a <= b.";
    v_cmpx_gt_i32: Vopc [212, 212, 148, 196] (I32 I32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Gt)) "Keeps active the lanes where a > b.";
    v_cmpx_lg_i32: Vopc [213 "v_cmpx_ne_i32", 213 "v_cmpx_ne_i32", 149 "v_cmpx_ne_i32", 197 "v_cmpx_ne_i32"] (I32 I32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Ne)) "Keeps active the lanes where a != b.";
    v_cmpx_ge_i32: Vopc [214, 214, 150, 198] (I32 I32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Ge)) "Keeps active the lanes where a >= b.";

    v_cmpx_lt_u32: Vopc [217, 217, 209, 201] (U32 U32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Lt)) "Keeps active the lanes where a < b.";
    v_cmpx_eq_u32: Vopc [218, 218, 210, 202] (U32 U32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Eq)) "Keeps active the lanes where a == b.";
    v_cmpx_le_u32: Vopc [219, 219, 211, 203] (U32 U32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Le)) "Keeps active the lanes where a <= b.";
    v_cmpx_gt_u32: Vopc [220, 220, 212, 204] (U32 U32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Gt)) "Keeps active the lanes where a > b.";
    v_cmpx_lg_u32: Vopc [221 "v_cmpx_ne_u32", 221 "v_cmpx_ne_u32", 213 "v_cmpx_ne_u32", 205 "v_cmpx_ne_u32"] (U32 U32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Ne)) "Keeps active the lanes where a != b.";
    v_cmpx_ge_u32: Vopc [222, 222, 214, 206] (U32 U32) -> (Mask) Valu {WRITES_EXEC} does(Compare(Ge)) "Keeps active the lanes where a >= b.";

    v_cmpx_lt_i16: Vopc [177, 177, 153, 177] (I16 I16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Lt)) "Keeps active the lanes where a < b.";
    v_cmpx_eq_i16: Vopc [178, 178, 154, 178] (I16 I16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Eq)) "Keeps active the lanes where a == b.";
    v_cmpx_le_i16: Vopc [179, 179, 155, 179] (I16 I16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Le)) "Keeps active the lanes where a <= b.";
    v_cmpx_gt_i16: Vopc [180, 180, 156, 180] (I16 I16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Gt)) "Keeps active the lanes where a > b.";
    v_cmpx_lg_i16: Vopc [181 "v_cmpx_ne_i16", 181 "v_cmpx_ne_i16", 157 "v_cmpx_ne_i16", 181 "v_cmpx_ne_i16"] (I16 I16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Ne)) "Keeps active the lanes where a != b.";
    v_cmpx_ge_i16: Vopc [182, 182, 158, 182] (I16 I16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Ge)) "Keeps active the lanes where a >= b.";

    v_cmpx_lt_u16: Vopc [185, 185, 185, 185] (U16 U16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Lt)) "Keeps active the lanes where a < b.";
    v_cmpx_eq_u16: Vopc [186, 186, 186, 186] (U16 U16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Eq)) "Keeps active the lanes where a == b.";
    v_cmpx_le_u16: Vopc [187, 187, 187, 187] (U16 U16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Le)) "Keeps active the lanes where a <= b.";
    v_cmpx_gt_u16: Vopc [188, 188, 188, 188] (U16 U16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Gt)) "Keeps active the lanes where a > b.";
    v_cmpx_lg_u16: Vopc [189 "v_cmpx_ne_u16", 189 "v_cmpx_ne_u16", 189 "v_cmpx_ne_u16", 189 "v_cmpx_ne_u16"] (U16 U16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Ne)) "Keeps active the lanes where a != b.";
    v_cmpx_ge_u16: Vopc [190, 190, 190, 190] (U16 U16) -> (Mask) Valu {WRITES_EXEC} does(Compare(Ge)) "Keeps active the lanes where a >= b.";

    v_cmpx_lt_i64: Vopc [241, 241, 177, 209] (I64 I64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Lt)) "Keeps active the lanes where a < b.";
    v_cmpx_eq_i64: Vopc [242, 242, 178, 210] (I64 I64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Eq)) "Keeps active the lanes where a == b.";
    v_cmpx_le_i64: Vopc [243, 243, 179, 211] (I64 I64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Le)) "Keeps active the lanes where a <= b.";
    v_cmpx_gt_i64: Vopc [244, 244, 180, 212] (I64 I64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Gt)) "Keeps active the lanes where a > b.";
    v_cmpx_lg_i64: Vopc [245 "v_cmpx_ne_i64", 245 "v_cmpx_ne_i64", 181 "v_cmpx_ne_i64", 213 "v_cmpx_ne_i64"] (I64 I64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Ne)) "Keeps active the lanes where a != b.";
    v_cmpx_ge_i64: Vopc [246, 246, 182, 214] (I64 I64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Ge)) "Keeps active the lanes where a >= b.";

    v_cmpx_lt_u64: Vopc [249, 249, 241, 217] (U64 U64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Lt)) "Keeps active the lanes where a < b.";
    v_cmpx_eq_u64: Vopc [250, 250, 242, 218] (U64 U64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Eq)) "Keeps active the lanes where a == b.";
    v_cmpx_le_u64: Vopc [251, 251, 243, 219] (U64 U64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Le)) "Keeps active the lanes where a <= b.";
    v_cmpx_gt_u64: Vopc [252, 252, 244, 220] (U64 U64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Gt)) "Keeps active the lanes where a > b.";
    v_cmpx_lg_u64: Vopc [253 "v_cmpx_ne_u64", 253 "v_cmpx_ne_u64", 245 "v_cmpx_ne_u64", 221 "v_cmpx_ne_u64"] (U64 U64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Ne)) "Keeps active the lanes where a != b.";
    v_cmpx_ge_u64: Vopc [254, 254, 246, 222] (U64 U64) -> (Mask) Valu64 {WRITES_EXEC} does(Compare(Ge)) "Keeps active the lanes where a >= b.";
    v_cmpx_lt_f64: Vopc [113, 113, 49, 161] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Lt)) "Keeps active the lanes where a < b.";
    v_cmpx_eq_f64: Vopc [114, 114, 50, 162] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Eq)) "Keeps active the lanes where a == b.";
    v_cmpx_le_f64: Vopc [115, 115, 51, 163] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Le)) "Keeps active the lanes where a <= b.";
    v_cmpx_gt_f64: Vopc [116, 116, 52, 164] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Gt)) "Keeps active the lanes where a > b.";
    v_cmpx_lg_f64: Vopc [117, 117, 53, 165] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Ne)) "Keeps active the lanes where a < b or a > b.";
    v_cmpx_ge_f64: Vopc [118, 118, 54, 166] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Ge)) "Keeps active the lanes where a >= b.";
    v_cmpx_o_f64: Vopc [119, 119, 55, 167] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Ordered)) "Keeps active the lanes where neither is NaN.";
    v_cmpx_u_f64: Vopc [120, 120, 56, 168] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(Unordered)) "Keeps active the lanes where either is NaN.";
    v_cmpx_nge_f64: Vopc [121, 121, 57, 169] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotGe)) "Keeps active the lanes where !(a >= b).";
    v_cmpx_nlg_f64: Vopc [122, 122, 58, 170] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotNe)) "Keeps active the lanes where a == b or either is NaN.";
    v_cmpx_ngt_f64: Vopc [123, 123, 59, 171] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotGt)) "Keeps active the lanes where !(a > b).";
    v_cmpx_nle_f64: Vopc [124, 124, 60, 172] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotLe)) "Keeps active the lanes where !(a <= b).";
    v_cmpx_neq_f64: Vopc [125, 125, 61, 173] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotEq)) "Keeps active the lanes where !(a == b).";
    v_cmpx_nlt_f64: Vopc [126, 126, 62, 174] (F64 F64) -> (Mask) Double {WRITES_EXEC CLAMP NEG_ABS} does(Compare(NotLt)) "Keeps active the lanes where !(a < b).";
    v_cmpx_class_f64: Vopc [19, 19, 184, 255] (F64 B32) -> (Mask) Double {WRITES_EXEC NEG_ABS} "Keeps active the lanes where a is of a class (NaN, infinity, zero...) that b lists.";
} } }
