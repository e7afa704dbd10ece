//! Scalar arithmetic: one result for the whole wave.
//!
//! The columns are explained in the parent module.

macro_rules! scalar_alu_rows { ([$next:ident $($later:ident)*] $($rows:tt)*) => {
    $next! { [$($later)*] $($rows)*
    s_add_u32: Sop2 [Gfx8 Gfx9 Gfx10_3 Gfx11: 0, Gfx12: 0 "s_add_co_u32"] (U32 U32) -> (U32) Salu {WRITES_SCC COMMUTES} "Adds; SCC gets the carry.";
    s_sub_u32: Sop2 [Gfx8 Gfx9 Gfx10_3 Gfx11: 1, Gfx12: 1 "s_sub_co_u32"] (U32 U32) -> (U32) Salu {WRITES_SCC} "Subtracts; SCC gets the borrow.";
    s_add_i32: Sop2 [Gfx8 Gfx9 Gfx10_3 Gfx11: 2, Gfx12: 2 "s_add_co_i32"] (I32 I32) -> (I32) Salu {WRITES_SCC COMMUTES} "Adds; SCC tells of signed overflow.";
    s_sub_i32: Sop2 [Gfx8 Gfx9 Gfx10_3 Gfx11: 3, Gfx12: 3 "s_sub_co_i32"] (I32 I32) -> (I32) Salu {WRITES_SCC} "Subtracts; SCC tells of signed overflow.";
    s_min_i32: Sop2 [Gfx8 Gfx9 Gfx10_3: 6, Gfx11 Gfx12: 18] (I32 I32) -> (I32) Salu {WRITES_SCC COMMUTES} "The smaller signed integer.";
    s_min_u32: Sop2 [Gfx8 Gfx9 Gfx10_3: 7, Gfx11 Gfx12: 19] (U32 U32) -> (U32) Salu {WRITES_SCC COMMUTES} "The smaller unsigned integer.";
    s_max_i32: Sop2 [Gfx8 Gfx9 Gfx10_3: 8, Gfx11 Gfx12: 20] (I32 I32) -> (I32) Salu {WRITES_SCC COMMUTES} "The larger signed integer.";
    s_max_u32: Sop2 [Gfx8 Gfx9 Gfx10_3: 9, Gfx11 Gfx12: 21] (U32 U32) -> (U32) Salu {WRITES_SCC COMMUTES} "The larger unsigned integer.";
    s_absdiff_i32: Sop2 [Gfx8 Gfx9: 42, Gfx10_3: 44, Gfx11 Gfx12: 6] (I32 I32) -> (I32) Salu {WRITES_SCC COMMUTES} "The distance between two signed integers.";
    s_addc_u32: Sop2 [Gfx8 Gfx9 Gfx10_3 Gfx11: 4, Gfx12: 4 "s_add_co_ci_u32"] (U32 U32) -> (U32) Salu {READS_SCC WRITES_SCC COMMUTES} "Adds with the carry in SCC, and sets it anew.";
    s_subb_u32: Sop2 [Gfx8 Gfx9 Gfx10_3 Gfx11: 5, Gfx12: 5 "s_sub_co_ci_u32"] (U32 U32) -> (U32) Salu {READS_SCC WRITES_SCC} "Subtracts with the borrow in SCC, and sets it anew.";
    s_mul_i32: Sop2 [Gfx8 Gfx9: 36, Gfx10_3: 38, Gfx11 Gfx12: 44] (I32 I32) -> (I32) Salu {COMMUTES} "The low half of a product.";
    s_mul_hi_u32: Sop2 [Gfx9: 44, Gfx10_3: 53, Gfx11 Gfx12: 45] (U32 U32) -> (U32) Salu {COMMUTES} "The high half of an unsigned product.";
    s_mul_hi_i32: Sop2 [Gfx9: 45, Gfx10_3: 54, Gfx11 Gfx12: 46] (I32 I32) -> (I32) Salu {COMMUTES} "The high half of a signed product.";
    s_add_u64: Sop2 [Gfx12: 83 "s_add_nc_u64"] (U64 U64) -> (U64) Salu {COMMUTES} "Adds 64-bit integers.";
    s_sub_u64: Sop2 [Gfx12: 84 "s_sub_nc_u64"] (U64 U64) -> (U64) Salu {} "Subtracts 64-bit integers.";
    s_mul_u64: Sop2 [Gfx12: 85] (U64 U64) -> (U64) Salu {COMMUTES} "The low 64 bits of a product.";
    s_lshl1_add_u32: Sop2 [Gfx9 Gfx10_3: 46, Gfx11 Gfx12: 14] (U32 U32) -> (U32) Salu {WRITES_SCC} "a * 2 + b.";
    s_lshl2_add_u32: Sop2 [Gfx9 Gfx10_3: 47, Gfx11 Gfx12: 15] (U32 U32) -> (U32) Salu {WRITES_SCC} "a * 4 + b.";
    s_lshl3_add_u32: Sop2 [Gfx9 Gfx10_3: 48, Gfx11 Gfx12: 16] (U32 U32) -> (U32) Salu {WRITES_SCC} "a * 8 + b.";
    s_lshl4_add_u32: Sop2 [Gfx9 Gfx10_3: 49, Gfx11 Gfx12: 17] (U32 U32) -> (U32) Salu {WRITES_SCC} "a * 16 + b.";
    s_pack_ll_b32_b16: Sop2 [Gfx9 Gfx10_3 Gfx11 Gfx12: 50] (B32 B32) -> (B32) Salu {} "Joins the low halves of a and b.";
    s_pack_lh_b32_b16: Sop2 [Gfx9 Gfx10_3 Gfx11 Gfx12: 51] (B32 B32) -> (B32) Salu {} "Joins a's low half and b's high half.";
    s_pack_hl_b32_b16: Sop2 [Gfx11 Gfx12: 53] (B32 B32) -> (B32) Salu {} "Joins a's high half and b's low half.";
    s_pack_hh_b32_b16: Sop2 [Gfx9 Gfx10_3 Gfx11 Gfx12: 52] (B32 B32) -> (B32) Salu {} "Joins the high halves of a and b.";
    s_abs_i32: Sop1 [Gfx8 Gfx9: 48, Gfx10_3: 52, Gfx11 Gfx12: 21] (I32) -> (I32) Salu {WRITES_SCC} "Absolute value.";
    s_sext_i32_i8: Sop1 [Gfx8 Gfx9: 22, Gfx10_3: 25, Gfx11 Gfx12: 14] (I32) -> (I32) Salu {} "Sign-extends the low byte.";
    s_sext_i32_i16: Sop1 [Gfx8 Gfx9: 23, Gfx10_3: 26, Gfx11 Gfx12: 15] (I32) -> (I32) Salu {} "Sign-extends the low half.";

    // 32-bit moves and bit operations
    s_mov_b32: Sop1 [Gfx8 Gfx9 Gfx11 Gfx12: 0, Gfx10_3: 3] (B32) -> (B32) Salu {} "Copies a value.";
    s_cmov_b32: Sop1 [Gfx8 Gfx9 Gfx11 Gfx12: 2, Gfx10_3: 5] (B32) -> (B32) Salu {READS_SCC MERGES} "Copies a value if SCC is set.";
    s_cselect_b32: Sop2 [Gfx8 Gfx9 Gfx10_3: 10, Gfx11 Gfx12: 48] (B32 B32) -> (B32) Salu {READS_SCC} "a if SCC is set, else b.";
    s_and_b32: Sop2 [Gfx8 Gfx9: 12, Gfx10_3: 14, Gfx11 Gfx12: 22] (B32 B32) -> (B32) Salu {WRITES_SCC COMMUTES} "a & b; SCC tells whether any bit is set.";
    s_or_b32: Sop2 [Gfx8 Gfx9: 14, Gfx10_3: 16, Gfx11 Gfx12: 24] (B32 B32) -> (B32) Salu {WRITES_SCC COMMUTES} "a | b; SCC tells whether any bit is set.";
    s_xor_b32: Sop2 [Gfx8 Gfx9: 16, Gfx10_3: 18, Gfx11 Gfx12: 26] (B32 B32) -> (B32) Salu {WRITES_SCC COMMUTES} "a ^ b; SCC tells whether any bit is set.";
    s_nand_b32: Sop2 [Gfx8 Gfx9: 22, Gfx10_3: 24, Gfx11 Gfx12: 28] (B32 B32) -> (B32) Salu {WRITES_SCC COMMUTES} "~(a & b); SCC tells whether any bit is set.";
    s_nor_b32: Sop2 [Gfx8 Gfx9: 24, Gfx10_3: 26, Gfx11 Gfx12: 30] (B32 B32) -> (B32) Salu {WRITES_SCC COMMUTES} "~(a | b); SCC tells whether any bit is set.";
    s_xnor_b32: Sop2 [Gfx8 Gfx9: 26, Gfx10_3: 28, Gfx11 Gfx12: 32] (B32 B32) -> (B32) Salu {WRITES_SCC COMMUTES} "~(a ^ b); SCC tells whether any bit is set.";
    s_andn2_b32: Sop2 [Gfx8 Gfx9: 18, Gfx10_3: 20, Gfx11 Gfx12: 34 "s_and_not1_b32"] (B32 B32) -> (B32) Salu {WRITES_SCC} "a & ~b; SCC tells whether any bit is set.";
    s_orn2_b32: Sop2 [Gfx8 Gfx9: 20, Gfx10_3: 22, Gfx11 Gfx12: 36 "s_or_not1_b32"] (B32 B32) -> (B32) Salu {WRITES_SCC} "a | ~b; SCC tells whether any bit is set.";
    s_not_b32: Sop1 [Gfx8 Gfx9: 4, Gfx10_3: 7, Gfx11 Gfx12: 30] (B32) -> (B32) Salu {WRITES_SCC} "Flips every bit.";
    s_lshl_b32: Sop2 [Gfx8 Gfx9: 28, Gfx10_3: 30, Gfx11 Gfx12: 8] (B32 U32) -> (B32) Salu {WRITES_SCC} "Shifts a left by b.";
    s_lshr_b32: Sop2 [Gfx8 Gfx9: 30, Gfx10_3: 32, Gfx11 Gfx12: 10] (B32 U32) -> (B32) Salu {WRITES_SCC} "Shifts a right by b, filling with zeros.";
    s_ashr_i32: Sop2 [Gfx8 Gfx9: 32, Gfx10_3: 34, Gfx11 Gfx12: 12] (I32 U32) -> (I32) Salu {WRITES_SCC} "Shifts a right by b, keeping its sign.";
    s_bfm_b32: Sop2 [Gfx8 Gfx9: 34, Gfx10_3: 36, Gfx11 Gfx12: 42] (U32 U32) -> (B32) Salu {} "A mask of a bits that starts at bit b.";
    s_bfe_u32: Sop2 [Gfx8 Gfx9: 37, Gfx10_3: 39, Gfx11 Gfx12: 38] (U32 U32) -> (U32) Salu {WRITES_SCC} "Extracts an unsigned field; b holds its offset, and its width from bit 16.";
    s_bfe_i32: Sop2 [Gfx8 Gfx9: 38, Gfx10_3: 40, Gfx11 Gfx12: 39] (I32 U32) -> (I32) Salu {WRITES_SCC} "Extracts a signed field; b holds its offset, and its width from bit 16.";
    s_brev_b32: Sop1 [Gfx8 Gfx9: 8, Gfx10_3: 11, Gfx11 Gfx12: 4] (B32) -> (B32) Salu {} "Reverses the bits.";
    s_bcnt0_i32_b32: Sop1 [Gfx8 Gfx9: 10, Gfx10_3: 13, Gfx11 Gfx12: 22] (B32) -> (I32) Salu {WRITES_SCC} "Counts the clear bits.";
    s_bcnt1_i32_b32: Sop1 [Gfx8 Gfx9: 12, Gfx10_3: 15, Gfx11 Gfx12: 24] (B32) -> (I32) Salu {WRITES_SCC} "Counts the set bits.";
    s_ff1_i32_b32: Sop1 [Gfx8 Gfx9: 16, Gfx10_3: 19, Gfx11 Gfx12: 8 "s_ctz_i32_b32"] (B32) -> (I32) Salu {} "The position of the lowest set bit, or -1.";
    s_flbit_i32_b32: Sop1 [Gfx8 Gfx9: 18, Gfx10_3: 21, Gfx11 Gfx12: 10 "s_clz_i32_u32"] (B32) -> (I32) Salu {} "Counts leading zeros; -1 for zero.";
    s_flbit_i32: Sop1 [Gfx8 Gfx9: 20, Gfx10_3: 23, Gfx11 Gfx12: 12 "s_cls_i32"] (I32) -> (I32) Salu {} "Counts leading copies of the sign; -1 if all bits agree.";
    s_bitset0_b32: Sop1 [Gfx8 Gfx9: 24, Gfx10_3: 27, Gfx11 Gfx12: 16] (U32) -> (B32) Salu {MERGES} "Clears one bit of the destination.";
    s_bitset1_b32: Sop1 [Gfx8 Gfx9: 26, Gfx10_3: 29, Gfx11 Gfx12: 18] (U32) -> (B32) Salu {MERGES} "Sets one bit of the destination.";
    s_wqm_b32: Sop1 [Gfx8 Gfx9: 6, Gfx10_3: 9, Gfx11 Gfx12: 28] (B32) -> (B32) Salu {WRITES_SCC} "Widens a lane mask to whole quads, which turns on helper lanes.";
    s_quadmask_b32: Sop1 [Gfx8 Gfx9: 40, Gfx10_3: 44, Gfx11 Gfx12: 26] (B32) -> (B32) Salu {WRITES_SCC} "One bit for each quad that has a lane set.";
    s_and_saveexec_b32: Sop1 [Gfx10_3: 60, Gfx11 Gfx12: 32] (B32) -> (B32) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to a & exec.";
    s_or_saveexec_b32: Sop1 [Gfx10_3: 61, Gfx11 Gfx12: 34] (B32) -> (B32) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to a | exec.";
    s_xor_saveexec_b32: Sop1 [Gfx10_3: 62, Gfx11 Gfx12: 36] (B32) -> (B32) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to a ^ exec.";
    s_andn2_saveexec_b32: Sop1 [Gfx10_3: 63, Gfx11 Gfx12: 48 "s_and_not1_saveexec_b32"] (B32) -> (B32) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to a & ~exec.";
    s_orn2_saveexec_b32: Sop1 [Gfx10_3: 64, Gfx11 Gfx12: 50 "s_or_not1_saveexec_b32"] (B32) -> (B32) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to a | ~exec.";
    s_andn1_saveexec_b32: Sop1 [Gfx10_3: 68, Gfx11 Gfx12: 44 "s_and_not0_saveexec_b32"] (B32) -> (B32) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to ~a & exec.";
    s_andn2_wrexec_b32: Sop1 [Gfx10_3: 71, Gfx11 Gfx12: 54 "s_and_not1_wrexec_b32"] (B32) -> (B32) Salu {WRITES_SCC WRITES_EXEC} "Sets both exec and the destination to a & ~exec.";
    s_andn1_wrexec_b32: Sop1 [Gfx10_3: 70, Gfx11 Gfx12: 52 "s_and_not0_wrexec_b32"] (B32) -> (B32) Salu {WRITES_SCC WRITES_EXEC} "Sets both exec and the destination to ~a & exec.";

    // 64-bit moves and bit operations
    s_mov_b64: Sop1 [Gfx8 Gfx9 Gfx11 Gfx12: 1, Gfx10_3: 4] (B64) -> (B64) Salu {} "Copies a value.";
    s_cmov_b64: Sop1 [Gfx8 Gfx9 Gfx11 Gfx12: 3, Gfx10_3: 6] (B64) -> (B64) Salu {READS_SCC MERGES} "Copies a value if SCC is set.";
    s_cselect_b64: Sop2 [Gfx8 Gfx9 Gfx10_3: 11, Gfx11 Gfx12: 49] (B64 B64) -> (B64) Salu {READS_SCC} "a if SCC is set, else b.";
    s_and_b64: Sop2 [Gfx8 Gfx9: 13, Gfx10_3: 15, Gfx11 Gfx12: 23] (B64 B64) -> (B64) Salu {WRITES_SCC COMMUTES} "a & b; SCC tells whether any bit is set.";
    s_or_b64: Sop2 [Gfx8 Gfx9: 15, Gfx10_3: 17, Gfx11 Gfx12: 25] (B64 B64) -> (B64) Salu {WRITES_SCC COMMUTES} "a | b; SCC tells whether any bit is set.";
    s_xor_b64: Sop2 [Gfx8 Gfx9: 17, Gfx10_3: 19, Gfx11 Gfx12: 27] (B64 B64) -> (B64) Salu {WRITES_SCC COMMUTES} "a ^ b; SCC tells whether any bit is set.";
    s_nand_b64: Sop2 [Gfx8 Gfx9: 23, Gfx10_3: 25, Gfx11 Gfx12: 29] (B64 B64) -> (B64) Salu {WRITES_SCC COMMUTES} "~(a & b); SCC tells whether any bit is set.";
    s_nor_b64: Sop2 [Gfx8 Gfx9: 25, Gfx10_3: 27, Gfx11 Gfx12: 31] (B64 B64) -> (B64) Salu {WRITES_SCC COMMUTES} "~(a | b); SCC tells whether any bit is set.";
    s_xnor_b64: Sop2 [Gfx8 Gfx9: 27, Gfx10_3: 29, Gfx11 Gfx12: 33] (B64 B64) -> (B64) Salu {WRITES_SCC COMMUTES} "~(a ^ b); SCC tells whether any bit is set.";
    s_andn2_b64: Sop2 [Gfx8 Gfx9: 19, Gfx10_3: 21, Gfx11 Gfx12: 35 "s_and_not1_b64"] (B64 B64) -> (B64) Salu {WRITES_SCC} "a & ~b; SCC tells whether any bit is set.";
    s_orn2_b64: Sop2 [Gfx8 Gfx9: 21, Gfx10_3: 23, Gfx11 Gfx12: 37 "s_or_not1_b64"] (B64 B64) -> (B64) Salu {WRITES_SCC} "a | ~b; SCC tells whether any bit is set.";
    s_not_b64: Sop1 [Gfx8 Gfx9: 5, Gfx10_3: 8, Gfx11 Gfx12: 31] (B64) -> (B64) Salu {WRITES_SCC} "Flips every bit.";
    s_lshl_b64: Sop2 [Gfx8 Gfx9: 29, Gfx10_3: 31, Gfx11 Gfx12: 9] (B64 U32) -> (B64) Salu {WRITES_SCC} "Shifts a left by b.";
    s_lshr_b64: Sop2 [Gfx8 Gfx9: 31, Gfx10_3: 33, Gfx11 Gfx12: 11] (B64 U32) -> (B64) Salu {WRITES_SCC} "Shifts a right by b, filling with zeros.";
    s_ashr_i64: Sop2 [Gfx8 Gfx9: 33, Gfx10_3: 35, Gfx11 Gfx12: 13] (I64 U32) -> (I64) Salu {WRITES_SCC} "Shifts a right by b, keeping its sign.";
    s_bfm_b64: Sop2 [Gfx8 Gfx9: 35, Gfx10_3: 37, Gfx11 Gfx12: 43] (U32 U32) -> (B64) Salu {} "A mask of a bits that starts at bit b.";
    s_bfe_u64: Sop2 [Gfx8 Gfx9: 39, Gfx10_3: 41, Gfx11 Gfx12: 40] (U64 U32) -> (U64) Salu {WRITES_SCC} "Extracts an unsigned field; b holds its offset, and its width from bit 16.";
    s_bfe_i64: Sop2 [Gfx8 Gfx9: 40, Gfx10_3: 42, Gfx11 Gfx12: 41] (I64 U32) -> (I64) Salu {WRITES_SCC} "Extracts a signed field; b holds its offset, and its width from bit 16.";
    s_brev_b64: Sop1 [Gfx8 Gfx9: 9, Gfx10_3: 12, Gfx11 Gfx12: 5] (B64) -> (B64) Salu {} "Reverses the bits.";
    s_bcnt0_i32_b64: Sop1 [Gfx8 Gfx9: 11, Gfx10_3: 14, Gfx11 Gfx12: 23] (B64) -> (I32) Salu {WRITES_SCC} "Counts the clear bits.";
    s_bcnt1_i32_b64: Sop1 [Gfx8 Gfx9: 13, Gfx10_3: 16, Gfx11 Gfx12: 25] (B64) -> (I32) Salu {WRITES_SCC} "Counts the set bits.";
    s_ff1_i32_b64: Sop1 [Gfx8 Gfx9: 17, Gfx10_3: 20, Gfx11 Gfx12: 9 "s_ctz_i32_b64"] (B64) -> (I32) Salu {} "The position of the lowest set bit, or -1.";
    s_flbit_i32_b64: Sop1 [Gfx8 Gfx9: 19, Gfx10_3: 22, Gfx11 Gfx12: 11 "s_clz_i32_u64"] (B64) -> (I32) Salu {} "Counts leading zeros; -1 for zero.";
    s_flbit_i32_i64: Sop1 [Gfx8 Gfx9: 21, Gfx10_3: 24, Gfx11 Gfx12: 13 "s_cls_i32_i64"] (I64) -> (I32) Salu {} "Counts leading copies of the sign; -1 if all bits agree.";
    s_bitset0_b64: Sop1 [Gfx8 Gfx9: 25, Gfx10_3: 28, Gfx11 Gfx12: 17] (U32) -> (B64) Salu {MERGES} "Clears one bit of the destination.";
    s_bitset1_b64: Sop1 [Gfx8 Gfx9: 27, Gfx10_3: 30, Gfx11 Gfx12: 19] (U32) -> (B64) Salu {MERGES} "Sets one bit of the destination.";
    s_wqm_b64: Sop1 [Gfx8 Gfx9: 7, Gfx10_3: 10, Gfx11 Gfx12: 29] (B64) -> (B64) Salu {WRITES_SCC} "Widens a lane mask to whole quads, which turns on helper lanes.";
    s_quadmask_b64: Sop1 [Gfx8 Gfx9: 41, Gfx10_3: 45, Gfx11 Gfx12: 27] (B64) -> (B64) Salu {WRITES_SCC} "One bit for each quad that has a lane set.";
    s_and_saveexec_b64: Sop1 [Gfx8 Gfx9: 32, Gfx10_3: 36, Gfx11 Gfx12: 33] (B64) -> (B64) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to a & exec.";
    s_or_saveexec_b64: Sop1 [Gfx8 Gfx9: 33, Gfx10_3: 37, Gfx11 Gfx12: 35] (B64) -> (B64) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to a | exec.";
    s_xor_saveexec_b64: Sop1 [Gfx8 Gfx9: 34, Gfx10_3: 38, Gfx11 Gfx12: 37] (B64) -> (B64) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to a ^ exec.";
    s_andn2_saveexec_b64: Sop1 [Gfx8 Gfx9: 35, Gfx10_3: 39, Gfx11 Gfx12: 49 "s_and_not1_saveexec_b64"] (B64) -> (B64) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to a & ~exec.";
    s_orn2_saveexec_b64: Sop1 [Gfx8 Gfx9: 36, Gfx10_3: 40, Gfx11 Gfx12: 51 "s_or_not1_saveexec_b64"] (B64) -> (B64) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to a | ~exec.";
    s_andn1_saveexec_b64: Sop1 [Gfx9: 51, Gfx10_3: 55, Gfx11 Gfx12: 45 "s_and_not0_saveexec_b64"] (B64) -> (B64) Salu {WRITES_SCC WRITES_EXEC} "Saves exec, then sets it to ~a & exec.";
    s_andn2_wrexec_b64: Sop1 [Gfx9: 54, Gfx10_3: 58, Gfx11 Gfx12: 55 "s_and_not1_wrexec_b64"] (B64) -> (B64) Salu {WRITES_SCC WRITES_EXEC} "Sets both exec and the destination to a & ~exec.";
    s_andn1_wrexec_b64: Sop1 [Gfx9: 53, Gfx10_3: 57, Gfx11 Gfx12: 53 "s_and_not0_wrexec_b64"] (B64) -> (B64) Salu {WRITES_SCC WRITES_EXEC} "Sets both exec and the destination to ~a & exec.";
    s_bitreplicate_b64_b32: Sop1 [Gfx9: 55, Gfx10_3: 59, Gfx11 Gfx12: 20] (B32) -> (B64) Salu {} "Doubles each bit.";

    // With a 16-bit constant in the instruction
    s_movk_i32: Sopk [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 0] () -> (I32) Salu {} "Loads a sign-extended 16-bit constant.";
    s_cmovk_i32: Sopk [Gfx8 Gfx9: 1, Gfx10_3 Gfx11 Gfx12: 2] () -> (I32) Salu {READS_SCC MERGES} "Loads a 16-bit constant if SCC is set.";
    s_addk_i32: Sopk [Gfx8 Gfx9: 14, Gfx10_3 Gfx11: 15, Gfx12: 15 "s_addk_co_i32"] (I32) -> (I32) Salu {WRITES_SCC TIED} "Adds a 16-bit constant in place.";
    s_mulk_i32: Sopk [Gfx8 Gfx9: 15, Gfx10_3 Gfx11 Gfx12: 16] (I32) -> (I32) Salu {TIED} "Multiplies by a 16-bit constant in place.";

    // Comparisons
    s_cmp_lt_i32: Sopc [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 4] (I32 I32) -> () Salu {WRITES_SCC} does(Compare(Lt)) "SCC = a < b, signed.";
    s_cmpk_lt_i32: Sopk [Gfx8 Gfx9: 6, Gfx10_3 Gfx11: 7] (I32) -> () Salu {WRITES_SCC} does(Compare(Lt)) "SCC = a < a 16-bit constant, signed.";
    s_cmp_eq_i32: Sopc [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 0] (I32 I32) -> () Salu {WRITES_SCC} does(Compare(Eq)) "SCC = a == b, signed.";
    s_cmpk_eq_i32: Sopk [Gfx8 Gfx9: 2, Gfx10_3 Gfx11: 3] (I32) -> () Salu {WRITES_SCC} does(Compare(Eq)) "SCC = a == a 16-bit constant, signed.";
    s_cmp_le_i32: Sopc [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 5] (I32 I32) -> () Salu {WRITES_SCC} does(Compare(Le)) "SCC = a <= b, signed.";
    s_cmpk_le_i32: Sopk [Gfx8 Gfx9: 7, Gfx10_3 Gfx11: 8] (I32) -> () Salu {WRITES_SCC} does(Compare(Le)) "SCC = a <= a 16-bit constant, signed.";
    s_cmp_gt_i32: Sopc [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 2] (I32 I32) -> () Salu {WRITES_SCC} does(Compare(Gt)) "SCC = a > b, signed.";
    s_cmpk_gt_i32: Sopk [Gfx8 Gfx9: 4, Gfx10_3 Gfx11: 5] (I32) -> () Salu {WRITES_SCC} does(Compare(Gt)) "SCC = a > a 16-bit constant, signed.";
    s_cmp_lg_i32: Sopc [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 1] (I32 I32) -> () Salu {WRITES_SCC} does(Compare(Ne)) "SCC = a != b, signed.";
    s_cmpk_lg_i32: Sopk [Gfx8 Gfx9: 3, Gfx10_3 Gfx11: 4] (I32) -> () Salu {WRITES_SCC} does(Compare(Ne)) "SCC = a != a 16-bit constant, signed.";
    s_cmp_ge_i32: Sopc [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 3] (I32 I32) -> () Salu {WRITES_SCC} does(Compare(Ge)) "SCC = a >= b, signed.";
    s_cmpk_ge_i32: Sopk [Gfx8 Gfx9: 5, Gfx10_3 Gfx11: 6] (I32) -> () Salu {WRITES_SCC} does(Compare(Ge)) "SCC = a >= a 16-bit constant, signed.";
    s_cmp_lt_u32: Sopc [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 10] (U32 U32) -> () Salu {WRITES_SCC} does(Compare(Lt)) "SCC = a < b, unsigned.";
    s_cmpk_lt_u32: Sopk [Gfx8 Gfx9: 12, Gfx10_3 Gfx11: 13] (U32) -> () Salu {WRITES_SCC} does(Compare(Lt)) "SCC = a < a 16-bit constant, unsigned.";
    s_cmp_eq_u32: Sopc [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 6] (U32 U32) -> () Salu {WRITES_SCC} does(Compare(Eq)) "SCC = a == b, unsigned.";
    s_cmpk_eq_u32: Sopk [Gfx8 Gfx9: 8, Gfx10_3 Gfx11: 9] (U32) -> () Salu {WRITES_SCC} does(Compare(Eq)) "SCC = a == a 16-bit constant, unsigned.";
    s_cmp_le_u32: Sopc [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 11] (U32 U32) -> () Salu {WRITES_SCC} does(Compare(Le)) "SCC = a <= b, unsigned.";
    s_cmpk_le_u32: Sopk [Gfx8 Gfx9: 13, Gfx10_3 Gfx11: 14] (U32) -> () Salu {WRITES_SCC} does(Compare(Le)) "SCC = a <= a 16-bit constant, unsigned.";
    s_cmp_gt_u32: Sopc [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 8] (U32 U32) -> () Salu {WRITES_SCC} does(Compare(Gt)) "SCC = a > b, unsigned.";
    s_cmpk_gt_u32: Sopk [Gfx8 Gfx9: 10, Gfx10_3 Gfx11: 11] (U32) -> () Salu {WRITES_SCC} does(Compare(Gt)) "SCC = a > a 16-bit constant, unsigned.";
    s_cmp_lg_u32: Sopc [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 7] (U32 U32) -> () Salu {WRITES_SCC} does(Compare(Ne)) "SCC = a != b, unsigned.";
    s_cmpk_lg_u32: Sopk [Gfx8 Gfx9: 9, Gfx10_3 Gfx11: 10] (U32) -> () Salu {WRITES_SCC} does(Compare(Ne)) "SCC = a != a 16-bit constant, unsigned.";
    s_cmp_ge_u32: Sopc [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 9] (U32 U32) -> () Salu {WRITES_SCC} does(Compare(Ge)) "SCC = a >= b, unsigned.";
    s_cmpk_ge_u32: Sopk [Gfx8 Gfx9: 11, Gfx10_3 Gfx11: 12] (U32) -> () Salu {WRITES_SCC} does(Compare(Ge)) "SCC = a >= a 16-bit constant, unsigned.";
    s_cmp_eq_u64: Sopc [Gfx8 Gfx9 Gfx10_3: 18, Gfx11 Gfx12: 16] (U64 U64) -> () Salu {WRITES_SCC} does(Compare(Eq)) "SCC = a == b, unsigned.";
    s_cmp_lg_u64: Sopc [Gfx8 Gfx9 Gfx10_3: 19, Gfx11 Gfx12: 17] (U64 U64) -> () Salu {WRITES_SCC} does(Compare(Ne)) "SCC = a != b, unsigned.";
    s_bitcmp0_b32: Sopc [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 12] (B32 U32) -> () Salu {WRITES_SCC} "SCC = whether bit b of a is clear.";
    s_bitcmp1_b32: Sopc [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 13] (B32 U32) -> () Salu {WRITES_SCC} "SCC = whether bit b of a is set.";
    s_bitcmp0_b64: Sopc [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 14] (B64 U32) -> () Salu {WRITES_SCC} "SCC = whether bit b of a is clear.";
    s_bitcmp1_b64: Sopc [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 15] (B64 U32) -> () Salu {WRITES_SCC} "SCC = whether bit b of a is set.";
} } }
