//! Scalar arithmetic: one result for the whole wave.
//!
//! The columns are explained in the parent module.

macro_rules! scalar_alu_rows { ([$next:ident $($later:ident)*] $($rows:tt)*) => { $next! { [$($later)*] $($rows)*
    s_add_u32: Sop2 [0, 0, 0, 0] (U32 U32) -> (U32) Salu {WRITES_SCC COMMUTES} "Adds; SCC gets the carry.";
    s_sub_u32: Sop2 [1, 1, 1, 1] (U32 U32) -> (U32) Salu {WRITES_SCC} "Subtracts; SCC gets the borrow.";
    s_add_i32: Sop2 [2, 2, 2, 2] (I32 I32) -> (I32) Salu {WRITES_SCC COMMUTES} "Adds; SCC tells of signed overflow.";
    s_sub_i32: Sop2 [3, 3, 3, 3] (I32 I32) -> (I32) Salu {WRITES_SCC} "Subtracts; SCC tells of signed overflow.";
    s_min_i32: Sop2 [6, 6, 6, 18] (I32 I32) -> (I32) Salu {WRITES_SCC COMMUTES} "The smaller signed integer.";
    s_min_u32: Sop2 [7, 7, 7, 19] (U32 U32) -> (U32) Salu {WRITES_SCC COMMUTES} "The smaller unsigned integer.";
    s_max_i32: Sop2 [8, 8, 8, 20] (I32 I32) -> (I32) Salu {WRITES_SCC COMMUTES} "The larger signed integer.";
    s_max_u32: Sop2 [9, 9, 9, 21] (U32 U32) -> (U32) Salu {WRITES_SCC COMMUTES} "The larger unsigned integer.";
    s_absdiff_i32: Sop2 [42, 42, 44, 6] (I32 I32) -> (I32) Salu {WRITES_SCC COMMUTES} "The distance between two signed integers.";
    s_addc_u32: Sop2 [4, 4, 4, 4] (U32 U32) -> (U32) Salu {READS_SCC WRITES_SCC COMMUTES} "Adds with the carry in SCC, and sets it anew.";
    s_subb_u32: Sop2 [5, 5, 5, 5] (U32 U32) -> (U32) Salu {READS_SCC WRITES_SCC} "Subtracts with the borrow in SCC, and sets it anew.";
    s_mul_i32: Sop2 [36, 36, 38, 44] (I32 I32) -> (I32) Salu {COMMUTES} "The low half of a product.";
    s_mul_hi_u32: Sop2 [_, 44, 53, 45] (U32 U32) -> (U32) Salu {COMMUTES} "The high half of an unsigned product.";
    s_mul_hi_i32: Sop2 [_, 45, 54, 46] (I32 I32) -> (I32) Salu {COMMUTES} "The high half of a signed product.";
    s_lshl1_add_u32: Sop2 [_, 46, 46, 14] (U32 U32) -> (U32) Salu {WRITES_SCC} "a * 2 + b.";
    s_lshl2_add_u32: Sop2 [_, 47, 47, 15] (U32 U32) -> (U32) Salu {WRITES_SCC} "a * 4 + b.";
    s_lshl3_add_u32: Sop2 [_, 48, 48, 16] (U32 U32) -> (U32) Salu {WRITES_SCC} "a * 8 + b.";
    s_lshl4_add_u32: Sop2 [_, 49, 49, 17] (U32 U32) -> (U32) Salu {WRITES_SCC} "a * 16 + b.";
    s_pack_ll_b32_b16: Sop2 [_, 50, 50, 50] (B32 B32) -> (B32) Salu {} "Joins the low halves of a and b.";
    s_pack_lh_b32_b16: Sop2 [_, 51, 51, 51] (B32 B32) -> (B32) Salu {} "Joins a's low half and b's high half.";
    s_pack_hl_b32_b16: Sop2 [_, _, _, 53] (B32 B32) -> (B32) Salu {} "Joins a's high half and b's low half.";
    s_pack_hh_b32_b16: Sop2 [_, 52, 52, 52] (B32 B32) -> (B32) Salu {} "Joins the high halves of a and b.";
    s_abs_i32: Sop1 [48, 48, 52, 21] (I32) -> (I32) Salu {WRITES_SCC} "Absolute value.";
    s_sext_i32_i8: Sop1 [22, 22, 25, 14] (I32) -> (I32) Salu {} "Sign-extends the low byte.";
    s_sext_i32_i16: Sop1 [23, 23, 26, 15] (I32) -> (I32) Salu {} "Sign-extends the low half.";

    // 32-bit moves and bit operations
    s_mov_b32: Sop1 [0, 0, 3, 0] (B32) -> (B32) Salu {} "Copies a value.";
    s_cmov_b32: Sop1 [2, 2, 5, 2] (B32) -> (B32) Salu {READS_SCC MERGES} "Copies a value if SCC is set.";
    s_cselect_b32: Sop2 [10, 10, 10, 48] (B32 B32) -> (B32) Salu {READS_SCC} "a if SCC is set, else b.";
    s_and_b32: Sop2 [12, 12, 14, 22] (B32 B32) -> (B32) Salu {WRITES_SCC COMMUTES} "a & b; SCC tells whether any bit is set.";
    s_or_b32: Sop2 [14, 14, 16, 24] (B32 B32) -> (B32) Salu {WRITES_SCC COMMUTES} "a | b; SCC tells whether any bit is set.";
    s_xor_b32: Sop2 [16, 16, 18, 26] (B32 B32) -> (B32) Salu {WRITES_SCC COMMUTES} "a ^ b; SCC tells whether any bit is set.";
    s_nand_b32: Sop2 [22, 22, 24, 28] (B32 B32) -> (B32) Salu {WRITES_SCC COMMUTES} "~(a & b); SCC tells whether any bit is set.";
    s_nor_b32: Sop2 [24, 24, 26, 30] (B32 B32) -> (B32) Salu {WRITES_SCC COMMUTES} "~(a | b); SCC tells whether any bit is set.";
    s_xnor_b32: Sop2 [26, 26, 28, 32] (B32 B32) -> (B32) Salu {WRITES_SCC COMMUTES} "~(a ^ b); SCC tells whether any bit is set.";
    s_andn2_b32: Sop2 [18, 18, 20, 34 "s_and_not1_b32"] (B32 B32) -> (B32) Salu {WRITES_SCC} "a & ~b; SCC tells whether any bit is set.";
    s_orn2_b32: Sop2 [20, 20, 22, 36 "s_or_not1_b32"] (B32 B32) -> (B32) Salu {WRITES_SCC} "a | ~b; SCC tells whether any bit is set.";
    s_not_b32: Sop1 [4, 4, 7, 30] (B32) -> (B32) Salu {WRITES_SCC} "Flips every bit.";
    s_lshl_b32: Sop2 [28, 28, 30, 8] (B32 U32) -> (B32) Salu {WRITES_SCC} "Shifts a left by b.";
    s_lshr_b32: Sop2 [30, 30, 32, 10] (B32 U32) -> (B32) Salu {WRITES_SCC} "Shifts a right by b, filling with zeros.";
    s_ashr_i32: Sop2 [32, 32, 34, 12] (I32 U32) -> (I32) Salu {WRITES_SCC} "Shifts a right by b, keeping its sign.";
    s_bfm_b32: Sop2 [34, 34, 36, 42] (U32 U32) -> (B32) Salu {} "A mask of a bits that starts at bit b.";
    s_bfe_u32: Sop2 [37, 37, 39, 38] (U32 U32) -> (U32) Salu {WRITES_SCC} "Extracts an unsigned field; b holds its offset, and its width from bit 16.";
    s_bfe_i32: Sop2 [38, 38, 40, 39] (I32 U32) -> (I32) Salu {WRITES_SCC} "Extracts a signed field; b holds its offset, and its width from bit 16.";
    s_brev_b32: Sop1 [8, 8, 11, 4] (B32) -> (B32) Salu {} "Reverses the bits.";
    s_bcnt0_i32_b32: Sop1 [10, 10, 13, 22] (B32) -> (I32) Salu {WRITES_SCC} "Counts the clear bits.";
    s_bcnt1_i32_b32: Sop1 [12, 12, 15, 24] (B32) -> (I32) Salu {WRITES_SCC} "Counts the set bits.";
    s_ff1_i32_b32: Sop1 [16, 16, 19, 8 "s_ctz_i32_b32"] (B32) -> (I32) Salu {} "The position of the lowest set bit, or -1.";
    s_flbit_i32_b32: Sop1 [18, 18, 21, 10 "s_clz_i32_u32"] (B32) -> (I32) Salu {} "Counts leading zeros; -1 for zero.";
    s_flbit_i32: Sop1 [20, 20, 23, 12 "s_cls_i32"] (I32) -> (I32) Salu {} "Counts leading copies of the sign; -1 if all bits agree.";
    s_bitset0_b32: Sop1 [24, 24, 27, 16] (U32) -> (B32) Salu {MERGES} "Clears one bit of the destination.";
    s_bitset1_b32: Sop1 [26, 26, 29, 18] (U32) -> (B32) Salu {MERGES} "Sets one bit of the destination.";
    s_wqm_b32: Sop1 [6, 6, 9, 28] (B32) -> (B32) Salu {WRITES_SCC} "Widens a lane mask to whole quads, which turns on helper lanes.";
    s_quadmask_b32: Sop1 [40, 40, 44, 26] (B32) -> (B32) Salu {WRITES_SCC} "One bit for each quad that has a lane set.";
    s_and_saveexec_b32: Sop1 [_, _, 60, 32] (B32) -> (B32) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to a & exec.";
    s_or_saveexec_b32: Sop1 [_, _, 61, 34] (B32) -> (B32) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to a | exec.";
    s_xor_saveexec_b32: Sop1 [_, _, 62, 36] (B32) -> (B32) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to a ^ exec.";
    s_andn2_saveexec_b32: Sop1 [_, _, 63, 48 "s_and_not1_saveexec_b32"] (B32) -> (B32) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to a & ~exec.";
    s_orn2_saveexec_b32: Sop1 [_, _, 64, 50 "s_or_not1_saveexec_b32"] (B32) -> (B32) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to a | ~exec.";
    s_andn1_saveexec_b32: Sop1 [_, _, 68, 44 "s_and_not0_saveexec_b32"] (B32) -> (B32) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to ~a & exec.";
    s_andn2_wrexec_b32: Sop1 [_, _, 71, 54 "s_and_not1_wrexec_b32"] (B32) -> (B32) Salu {WRITES_SCC WRITES_EXEC} "Sets both exec and the destination to a & ~exec.";
    s_andn1_wrexec_b32: Sop1 [_, _, 70, 52 "s_and_not0_wrexec_b32"] (B32) -> (B32) Salu {WRITES_SCC WRITES_EXEC} "Sets both exec and the destination to ~a & exec.";

    // 64-bit moves and bit operations
    s_mov_b64: Sop1 [1, 1, 4, 1] (B64) -> (B64) Salu {} "Copies a value.";
    s_cmov_b64: Sop1 [3, 3, 6, 3] (B64) -> (B64) Salu {READS_SCC MERGES} "Copies a value if SCC is set.";
    s_cselect_b64: Sop2 [11, 11, 11, 49] (B64 B64) -> (B64) Salu {READS_SCC} "a if SCC is set, else b.";
    s_and_b64: Sop2 [13, 13, 15, 23] (B64 B64) -> (B64) Salu {WRITES_SCC COMMUTES} "a & b; SCC tells whether any bit is set.";
    s_or_b64: Sop2 [15, 15, 17, 25] (B64 B64) -> (B64) Salu {WRITES_SCC COMMUTES} "a | b; SCC tells whether any bit is set.";
    s_xor_b64: Sop2 [17, 17, 19, 27] (B64 B64) -> (B64) Salu {WRITES_SCC COMMUTES} "a ^ b; SCC tells whether any bit is set.";
    s_nand_b64: Sop2 [23, 23, 25, 29] (B64 B64) -> (B64) Salu {WRITES_SCC COMMUTES} "~(a & b); SCC tells whether any bit is set.";
    s_nor_b64: Sop2 [25, 25, 27, 31] (B64 B64) -> (B64) Salu {WRITES_SCC COMMUTES} "~(a | b); SCC tells whether any bit is set.";
    s_xnor_b64: Sop2 [27, 27, 29, 33] (B64 B64) -> (B64) Salu {WRITES_SCC COMMUTES} "~(a ^ b); SCC tells whether any bit is set.";
    s_andn2_b64: Sop2 [19, 19, 21, 35 "s_and_not1_b64"] (B64 B64) -> (B64) Salu {WRITES_SCC} "a & ~b; SCC tells whether any bit is set.";
    s_orn2_b64: Sop2 [21, 21, 23, 37 "s_or_not1_b64"] (B64 B64) -> (B64) Salu {WRITES_SCC} "a | ~b; SCC tells whether any bit is set.";
    s_not_b64: Sop1 [5, 5, 8, 31] (B64) -> (B64) Salu {WRITES_SCC} "Flips every bit.";
    s_lshl_b64: Sop2 [29, 29, 31, 9] (B64 U32) -> (B64) Salu {WRITES_SCC} "Shifts a left by b.";
    s_lshr_b64: Sop2 [31, 31, 33, 11] (B64 U32) -> (B64) Salu {WRITES_SCC} "Shifts a right by b, filling with zeros.";
    s_ashr_i64: Sop2 [33, 33, 35, 13] (I64 U32) -> (I64) Salu {WRITES_SCC} "Shifts a right by b, keeping its sign.";
    s_bfm_b64: Sop2 [35, 35, 37, 43] (U32 U32) -> (B64) Salu {} "A mask of a bits that starts at bit b.";
    s_bfe_u64: Sop2 [39, 39, 41, 40] (U64 U32) -> (U64) Salu {WRITES_SCC} "Extracts an unsigned field; b holds its offset, and its width from bit 16.";
    s_bfe_i64: Sop2 [40, 40, 42, 41] (I64 U32) -> (I64) Salu {WRITES_SCC} "Extracts a signed field; b holds its offset, and its width from bit 16.";
    s_brev_b64: Sop1 [9, 9, 12, 5] (B64) -> (B64) Salu {} "Reverses the bits.";
    s_bcnt0_i32_b64: Sop1 [11, 11, 14, 23] (B64) -> (I32) Salu {WRITES_SCC} "Counts the clear bits.";
    s_bcnt1_i32_b64: Sop1 [13, 13, 16, 25] (B64) -> (I32) Salu {WRITES_SCC} "Counts the set bits.";
    s_ff1_i32_b64: Sop1 [17, 17, 20, 9 "s_ctz_i32_b64"] (B64) -> (I32) Salu {} "The position of the lowest set bit, or -1.";
    s_flbit_i32_b64: Sop1 [19, 19, 22, 11 "s_clz_i32_u64"] (B64) -> (I32) Salu {} "Counts leading zeros; -1 for zero.";
    s_flbit_i32_i64: Sop1 [21, 21, 24, 13 "s_cls_i32_i64"] (I64) -> (I32) Salu {} "Counts leading copies of the sign; -1 if all bits agree.";
    s_bitset0_b64: Sop1 [25, 25, 28, 17] (U32) -> (B64) Salu {MERGES} "Clears one bit of the destination.";
    s_bitset1_b64: Sop1 [27, 27, 30, 19] (U32) -> (B64) Salu {MERGES} "Sets one bit of the destination.";
    s_wqm_b64: Sop1 [7, 7, 10, 29] (B64) -> (B64) Salu {WRITES_SCC} "Widens a lane mask to whole quads, which turns on helper lanes.";
    s_quadmask_b64: Sop1 [41, 41, 45, 27] (B64) -> (B64) Salu {WRITES_SCC} "One bit for each quad that has a lane set.";
    s_and_saveexec_b64: Sop1 [32, 32, 36, 33] (B64) -> (B64) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to a & exec.";
    s_or_saveexec_b64: Sop1 [33, 33, 37, 35] (B64) -> (B64) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to a | exec.";
    s_xor_saveexec_b64: Sop1 [34, 34, 38, 37] (B64) -> (B64) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to a ^ exec.";
    s_andn2_saveexec_b64: Sop1 [35, 35, 39, 49 "s_and_not1_saveexec_b64"] (B64) -> (B64) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to a & ~exec.";
    s_orn2_saveexec_b64: Sop1 [36, 36, 40, 51 "s_or_not1_saveexec_b64"] (B64) -> (B64) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to a | ~exec.";
    s_andn1_saveexec_b64: Sop1 [_, 51, 55, 45 "s_and_not0_saveexec_b64"] (B64) -> (B64) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to ~a & exec.";
    s_andn2_wrexec_b64: Sop1 [_, 54, 58, 55 "s_and_not1_wrexec_b64"] (B64) -> (B64) Salu {WRITES_SCC WRITES_EXEC} "Sets both exec and the destination to a & ~exec.";
    s_andn1_wrexec_b64: Sop1 [_, 53, 57, 53 "s_and_not0_wrexec_b64"] (B64) -> (B64) Salu {WRITES_SCC WRITES_EXEC} "Sets both exec and the destination to ~a & exec.";
    s_bitreplicate_b64_b32: Sop1 [_, 55, 59, 20] (B32) -> (B64) Salu {} "Doubles each bit.";

    // With a 16-bit constant in the instruction
    s_movk_i32: Sopk [0, 0, 0, 0] () -> (I32) Salu {} "Loads a sign-extended 16-bit constant.";
    s_cmovk_i32: Sopk [1, 1, 2, 2] () -> (I32) Salu {READS_SCC MERGES} "Loads a 16-bit constant if SCC is set.";
    s_addk_i32: Sopk [14, 14, 15, 15] (I32) -> (I32) Salu {WRITES_SCC TIED} "Adds a 16-bit constant in place.";
    s_mulk_i32: Sopk [15, 15, 16, 16] (I32) -> (I32) Salu {TIED} "Multiplies by a 16-bit constant in place.";

    // Comparisons
    s_cmp_lt_i32: Sopc [4, 4, 4, 4] (I32 I32) -> () Salu {WRITES_SCC} does(Compare(Lt)) "SCC = a < b, signed.";
    s_cmpk_lt_i32: Sopk [6, 6, 7, 7] (I32) -> () Salu {WRITES_SCC} does(Compare(Lt)) "SCC = a < a 16-bit constant, signed.";
    s_cmp_eq_i32: Sopc [0, 0, 0, 0] (I32 I32) -> () Salu {WRITES_SCC} does(Compare(Eq)) "SCC = a == b, signed.";
    s_cmpk_eq_i32: Sopk [2, 2, 3, 3] (I32) -> () Salu {WRITES_SCC} does(Compare(Eq)) "SCC = a == a 16-bit constant, signed.";
    s_cmp_le_i32: Sopc [5, 5, 5, 5] (I32 I32) -> () Salu {WRITES_SCC} does(Compare(Le)) "SCC = a <= b, signed.";
    s_cmpk_le_i32: Sopk [7, 7, 8, 8] (I32) -> () Salu {WRITES_SCC} does(Compare(Le)) "SCC = a <= a 16-bit constant, signed.";
    s_cmp_gt_i32: Sopc [2, 2, 2, 2] (I32 I32) -> () Salu {WRITES_SCC} does(Compare(Gt)) "SCC = a > b, signed.";
    s_cmpk_gt_i32: Sopk [4, 4, 5, 5] (I32) -> () Salu {WRITES_SCC} does(Compare(Gt)) "SCC = a > a 16-bit constant, signed.";
    s_cmp_lg_i32: Sopc [1, 1, 1, 1] (I32 I32) -> () Salu {WRITES_SCC} does(Compare(Ne)) "SCC = a != b, signed.";
    s_cmpk_lg_i32: Sopk [3, 3, 4, 4] (I32) -> () Salu {WRITES_SCC} does(Compare(Ne)) "SCC = a != a 16-bit constant, signed.";
    s_cmp_ge_i32: Sopc [3, 3, 3, 3] (I32 I32) -> () Salu {WRITES_SCC} does(Compare(Ge)) "SCC = a >= b, signed.";
    s_cmpk_ge_i32: Sopk [5, 5, 6, 6] (I32) -> () Salu {WRITES_SCC} does(Compare(Ge)) "SCC = a >= a 16-bit constant, signed.";
    s_cmp_lt_u32: Sopc [10, 10, 10, 10] (U32 U32) -> () Salu {WRITES_SCC} does(Compare(Lt)) "SCC = a < b, unsigned.";
    s_cmpk_lt_u32: Sopk [12, 12, 13, 13] (U32) -> () Salu {WRITES_SCC} does(Compare(Lt)) "SCC = a < a 16-bit constant, unsigned.";
    s_cmp_eq_u32: Sopc [6, 6, 6, 6] (U32 U32) -> () Salu {WRITES_SCC} does(Compare(Eq)) "SCC = a == b, unsigned.";
    s_cmpk_eq_u32: Sopk [8, 8, 9, 9] (U32) -> () Salu {WRITES_SCC} does(Compare(Eq)) "SCC = a == a 16-bit constant, unsigned.";
    s_cmp_le_u32: Sopc [11, 11, 11, 11] (U32 U32) -> () Salu {WRITES_SCC} does(Compare(Le)) "SCC = a <= b, unsigned.";
    s_cmpk_le_u32: Sopk [13, 13, 14, 14] (U32) -> () Salu {WRITES_SCC} does(Compare(Le)) "SCC = a <= a 16-bit constant, unsigned.";
    s_cmp_gt_u32: Sopc [8, 8, 8, 8] (U32 U32) -> () Salu {WRITES_SCC} does(Compare(Gt)) "SCC = a > b, unsigned.";
    s_cmpk_gt_u32: Sopk [10, 10, 11, 11] (U32) -> () Salu {WRITES_SCC} does(Compare(Gt)) "SCC = a > a 16-bit constant, unsigned.";
    s_cmp_lg_u32: Sopc [7, 7, 7, 7] (U32 U32) -> () Salu {WRITES_SCC} does(Compare(Ne)) "SCC = a != b, unsigned.";
    s_cmpk_lg_u32: Sopk [9, 9, 10, 10] (U32) -> () Salu {WRITES_SCC} does(Compare(Ne)) "SCC = a != a 16-bit constant, unsigned.";
    s_cmp_ge_u32: Sopc [9, 9, 9, 9] (U32 U32) -> () Salu {WRITES_SCC} does(Compare(Ge)) "SCC = a >= b, unsigned.";
    s_cmpk_ge_u32: Sopk [11, 11, 12, 12] (U32) -> () Salu {WRITES_SCC} does(Compare(Ge)) "SCC = a >= a 16-bit constant, unsigned.";
    s_cmp_eq_u64: Sopc [18, 18, 18, 16] (U64 U64) -> () Salu {WRITES_SCC} does(Compare(Eq)) "SCC = a == b, unsigned.";
    s_cmp_lg_u64: Sopc [19, 19, 19, 17] (U64 U64) -> () Salu {WRITES_SCC} does(Compare(Ne)) "SCC = a != b, unsigned.";
    s_bitcmp0_b32: Sopc [12, 12, 12, 12] (B32 U32) -> () Salu {WRITES_SCC} "SCC = whether bit b of a is clear.";
    s_bitcmp1_b32: Sopc [13, 13, 13, 13] (B32 U32) -> () Salu {WRITES_SCC} "SCC = whether bit b of a is set.";
    s_bitcmp0_b64: Sopc [14, 14, 14, 14] (B64 U32) -> () Salu {WRITES_SCC} "SCC = whether bit b of a is clear.";
    s_bitcmp1_b64: Sopc [15, 15, 15, 15] (B64 U32) -> () Salu {WRITES_SCC} "SCC = whether bit b of a is set.";
} } }
