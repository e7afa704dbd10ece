//! Vector moves, integer arithmetic and bit operations: one result for each lane.
//!
//! The columns are explained in the parent module.

macro_rules! vector_integer_rows { ([$next:ident $($later:ident)*] $($rows:tt)*) => {
    $next! { [$($later)*] $($rows)*
    v_illegal: Vop2 [Gfx10_3 Gfx11 Gfx12: 0] () -> () Valu {SHORT_ONLY} "Raises an exception, so that a wave which strays into zeroed memory stops.";
    v_nop: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 0] () -> () Valu {} "Does nothing, on the vector unit.";
    v_mov_b32: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 1] (B32) -> (B32) Valu {} "Copies a value to each active lane.";
    v_mov_b16: Vop1 [Gfx11 Gfx12: 28] (B16) -> (B16) Valu {TRUE_16} "Copies half a register.";
    v_swap_b32: Vop1 [Gfx9: 81, Gfx10_3 Gfx11 Gfx12: 101] (B32 B32) -> (B32 B32) Valu {SHORT_ONLY} "Exchanges two registers.";
    v_swap_b16: Vop1 [Gfx11 Gfx12: 102] (B16 B16) -> (B16 B16) Valu {SHORT_ONLY TRUE_16} "Exchanges two halves of registers.";
    v_cndmask_b32: Vop2 [Gfx8 Gfx9: 0, Gfx10_3 Gfx11 Gfx12: 1] (B32 B32 Mask) -> (B32) Valu {NEG_ABS} "b where the lane's bit of the mask is set, else a.";

    // Across lanes
    v_readfirstlane_b32: Vop1 [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 2] (B32) -> (B32) Valu {SCALAR_RESULT SHORT_ONLY} "Copies the first active lane to an SGPR.";
    v_readlane_b32: Vop3 [Gfx8 Gfx9: 649, Gfx10_3 Gfx11 Gfx12: 864] (B32 U32) -> (B32) Valu {SCALAR_RESULT} "Copies lane b to an SGPR, active or not.";
    v_writelane_b32: Vop3 [Gfx8 Gfx9: 650, Gfx10_3 Gfx11 Gfx12: 865] (B32 U32 B32) -> (B32) Valu {TIED} "Writes a scalar to lane b, active or not.";
    v_permlane16_b32: Vop3 [Gfx10_3: 887, Gfx11 Gfx12: 603] (B32 B32 B32) -> (B32) Valu {MERGES} "Shuffles within each row of 16 lanes, by the nibbles of b and c.";
    v_permlanex16_b32: Vop3 [Gfx10_3: 888, Gfx11 Gfx12: 604] (B32 B32 B32) -> (B32) Valu {MERGES} "Shuffles from the neighbouring row of 16 lanes, by the nibbles of b and c.";
    v_permlane64_b32: Vop1 [Gfx11 Gfx12: 103] (B32) -> (B32) Valu {SHORT_ONLY} "Exchanges the two halves of the wave.";
    v_mbcnt_lo_u32_b32: Vop3 [Gfx8 Gfx9: 652, Gfx10_3: 869, Gfx11 Gfx12: 799] (B32 U32) -> (U32) Valu {} "b plus the mask's set bits below this lane, among lanes 0 to 31.";
    v_mbcnt_hi_u32_b32: Vop3 [Gfx8 Gfx9: 653, Gfx10_3: 870, Gfx11 Gfx12: 800] (B32 U32) -> (U32) Valu {} "b plus the mask's set bits below this lane, among lanes 32 to 63.";

    // 32-bit arithmetic
    v_add_u32: Vop2 [Gfx9: 52, Gfx10_3 Gfx11 Gfx12: 37 "v_add_nc_u32"] (U32 U32) -> (U32) Valu {COMMUTES CLAMP} "a + b.";
    v_add_co_u32: Vop2 [Gfx8: 25 "v_add_u32", Gfx9: 25, Gfx10_3: 783, Gfx11 Gfx12: 768] (U32 U32) -> (U32 Mask) Valu {COMMUTES CLAMP} "a + b, with each lane's carry in a mask.";
    v_addc_co_u32: Vop2 [Gfx8: 28 "v_addc_u32", Gfx9: 28, Gfx10_3: 40 "v_add_co_ci_u32", Gfx11 Gfx12: 32 "v_add_co_ci_u32"] (U32 U32 Mask) -> (U32 Mask) Valu {COMMUTES CLAMP} "a + b, with a carry in and out.";
    v_sub_u32: Vop2 [Gfx9: 53, Gfx10_3 Gfx11 Gfx12: 38 "v_sub_nc_u32"] (U32 U32) -> (U32) Valu {CLAMP} swaps(v_subrev_u32) "a - b.";
    v_sub_co_u32: Vop2 [Gfx8: 26 "v_sub_u32", Gfx9: 26, Gfx10_3: 784, Gfx11 Gfx12: 769] (U32 U32) -> (U32 Mask) Valu {CLAMP} swaps(v_subrev_co_u32) "a - b, with each lane's borrow in a mask.";
    v_subb_co_u32: Vop2 [Gfx8: 29 "v_subb_u32", Gfx9: 29, Gfx10_3: 41 "v_sub_co_ci_u32", Gfx11 Gfx12: 33 "v_sub_co_ci_u32"] (U32 U32 Mask) -> (U32 Mask) Valu {CLAMP} swaps(v_subbrev_co_u32) "a - b, with a borrow in and out.";
    v_subrev_u32: Vop2 [Gfx9: 54, Gfx10_3 Gfx11 Gfx12: 39 "v_subrev_nc_u32"] (U32 U32) -> (U32) Valu {CLAMP} swaps(v_sub_u32) "b - a.";
    v_subrev_co_u32: Vop2 [Gfx8: 27 "v_subrev_u32", Gfx9: 27, Gfx10_3: 793, Gfx11 Gfx12: 770] (U32 U32) -> (U32 Mask) Valu {CLAMP} swaps(v_sub_co_u32) "b - a, with each lane's borrow in a mask.";
    v_subbrev_co_u32: Vop2 [Gfx8: 30 "v_subbrev_u32", Gfx9: 30, Gfx10_3: 42 "v_subrev_co_ci_u32", Gfx11 Gfx12: 34 "v_subrev_co_ci_u32"] (U32 U32 Mask) -> (U32 Mask) Valu {CLAMP} swaps(v_subb_co_u32) "b - a, with a borrow in and out.";
    v_add_i32: Vop3 [Gfx9: 668, Gfx10_3: 895 "v_add_nc_i32", Gfx11 Gfx12: 806 "v_add_nc_i32"] (I32 I32) -> (I32) Valu {COMMUTES CLAMP} "Signed a + b, which can saturate.";
    v_sub_i32: Vop3 [Gfx9: 669, Gfx10_3: 886 "v_sub_nc_i32", Gfx11 Gfx12: 805 "v_sub_nc_i32"] (I32 I32) -> (I32) Valu {CLAMP} "Signed a - b, which can saturate.";
    v_add_i16: Vop3 [Gfx9: 670, Gfx10_3 Gfx11 Gfx12: 781 "v_add_nc_i16"] (I16 I16) -> (I16) Valu {COMMUTES CLAMP OPSEL} "Signed a + b, which can saturate.";
    v_sub_i16: Vop3 [Gfx9: 671, Gfx10_3 Gfx11 Gfx12: 782 "v_sub_nc_i16"] (I16 I16) -> (I16) Valu {CLAMP OPSEL} "Signed a - b, which can saturate.";
    v_mul_lo_u32: Vop3 [Gfx8 Gfx9: 645, Gfx10_3: 361, Gfx11 Gfx12: 812] (U32 U32) -> (U32) QuarterRate {COMMUTES} "The low half of a product.";
    v_mul_hi_u32: Vop3 [Gfx8 Gfx9: 646, Gfx10_3: 362, Gfx11 Gfx12: 813] (U32 U32) -> (U32) QuarterRate {COMMUTES} "The high half of the unsigned product.";
    v_mul_u32_u24: Vop2 [Gfx8 Gfx9: 8, Gfx10_3 Gfx11 Gfx12: 11] (U32 U32) -> (U32) Valu {COMMUTES CLAMP} "Multiplies unsigned 24-bit numbers, at full rate.";
    v_mul_hi_u32_u24: Vop2 [Gfx8 Gfx9: 9, Gfx10_3 Gfx11 Gfx12: 12] (U32 U32) -> (U32) Valu {COMMUTES} "The high bits of the product of unsigned 24-bit numbers.";
    v_mad_u32_u24: Vop3 [Gfx8 Gfx9: 451, Gfx10_3: 323, Gfx11 Gfx12: 523] (U32 U32 U32) -> (U32) Valu {COMMUTES CLAMP} "a * b + c, with unsigned 24-bit factors.";
    v_mad_u32_u16: Vop3 [Gfx9: 497, Gfx10_3: 883, Gfx11 Gfx12: 601] (U16 U16 U32) -> (U32) Valu {COMMUTES CLAMP OPSEL} "a * b + c, with unsigned 16-bit factors.";
    v_mad_u64_u32: Vop3 [Gfx8 Gfx9: 488, Gfx10_3: 374, Gfx11: 766, Gfx12: 766 "v_mad_co_u64_u32"] (U32 U32 U64) -> (U64 Mask) QuarterRate {COMMUTES CLAMP} "a * b + c, unsigned, with a 64-bit sum.";
    v_bfe_u32: Vop3 [Gfx8 Gfx9: 456, Gfx10_3: 328, Gfx11 Gfx12: 528] (U32 U32 U32) -> (U32) Valu {} "Extracts c bits of a from bit b, unsigned.";
    v_minmax_u32: Vop3 [Gfx11 Gfx12: 611] (U32 U32 U32) -> (U32) Valu {COMMUTES} "max(min(a, b), c), unsigned.";
    v_maxmin_u32: Vop3 [Gfx11 Gfx12: 610] (U32 U32 U32) -> (U32) Valu {COMMUTES} "min(max(a, b), c), unsigned.";
    v_min_u32: Vop2 [Gfx8 Gfx9: 14, Gfx10_3 Gfx11 Gfx12: 19] (U32 U32) -> (U32) Valu {COMMUTES} "The smaller unsigned integer.";
    v_max_u32: Vop2 [Gfx8 Gfx9: 15, Gfx10_3 Gfx11 Gfx12: 20] (U32 U32) -> (U32) Valu {COMMUTES} "The larger unsigned integer.";
    v_min3_u32: Vop3 [Gfx8 Gfx9: 466, Gfx10_3: 339, Gfx11 Gfx12: 539] (U32 U32 U32) -> (U32) Valu {COMMUTES} "The smallest of three unsigned integers.";
    v_max3_u32: Vop3 [Gfx8 Gfx9: 469, Gfx10_3: 342, Gfx11 Gfx12: 542] (U32 U32 U32) -> (U32) Valu {COMMUTES} "The largest of three unsigned integers.";
    v_med3_u32: Vop3 [Gfx8 Gfx9: 472, Gfx10_3: 345, Gfx11 Gfx12: 545] (U32 U32 U32) -> (U32) Valu {COMMUTES} "The middle one of three unsigned integers.";
    v_min_u16: Vop2 [Gfx8 Gfx9: 49, Gfx10_3 Gfx11 Gfx12: 779] (U16 U16) -> (U16) Valu {COMMUTES} "The smaller unsigned integer.";
    v_max_u16: Vop2 [Gfx8 Gfx9: 47, Gfx10_3 Gfx11 Gfx12: 777] (U16 U16) -> (U16) Valu {COMMUTES} "The larger unsigned integer.";
    v_min3_u16: Vop3 [Gfx9: 502, Gfx10_3: 851, Gfx11 Gfx12: 587] (U16 U16 U16) -> (U16) Valu {COMMUTES CLAMP OPSEL} "The smallest of three unsigned integers.";
    v_max3_u16: Vop3 [Gfx9: 505, Gfx10_3: 854, Gfx11 Gfx12: 590] (U16 U16 U16) -> (U16) Valu {COMMUTES CLAMP OPSEL} "The largest of three unsigned integers.";
    v_med3_u16: Vop3 [Gfx9: 508, Gfx10_3: 857, Gfx11 Gfx12: 593] (U16 U16 U16) -> (U16) Valu {COMMUTES CLAMP OPSEL} "The middle one of three unsigned integers.";
    v_mul_hi_i32: Vop3 [Gfx8 Gfx9: 647, Gfx10_3: 364, Gfx11 Gfx12: 814] (I32 I32) -> (I32) QuarterRate {COMMUTES} "The high half of the signed product.";
    v_mul_i32_i24: Vop2 [Gfx8 Gfx9: 6, Gfx10_3 Gfx11 Gfx12: 9] (I32 I32) -> (I32) Valu {COMMUTES CLAMP} "Multiplies signed 24-bit numbers, at full rate.";
    v_mul_hi_i32_i24: Vop2 [Gfx8 Gfx9: 7, Gfx10_3 Gfx11 Gfx12: 10] (I32 I32) -> (I32) Valu {COMMUTES} "The high bits of the product of signed 24-bit numbers.";
    v_mad_i32_i24: Vop3 [Gfx8 Gfx9: 450, Gfx10_3: 322, Gfx11 Gfx12: 522] (I32 I32 I32) -> (I32) Valu {COMMUTES CLAMP} "a * b + c, with signed 24-bit factors.";
    v_mad_i32_i16: Vop3 [Gfx9: 498, Gfx10_3: 885, Gfx11 Gfx12: 602] (I16 I16 I32) -> (I32) Valu {COMMUTES CLAMP OPSEL} "a * b + c, with signed 16-bit factors.";
    v_mad_i64_i32: Vop3 [Gfx8 Gfx9: 489, Gfx10_3: 375, Gfx11: 767, Gfx12: 767 "v_mad_co_i64_i32"] (I32 I32 I64) -> (I64 Mask) QuarterRate {COMMUTES CLAMP} "a * b + c, signed, with a 64-bit sum.";
    v_bfe_i32: Vop3 [Gfx8 Gfx9: 457, Gfx10_3: 329, Gfx11 Gfx12: 529] (I32 U32 U32) -> (I32) Valu {} "Extracts c bits of a from bit b, signed.";
    v_minmax_i32: Vop3 [Gfx11 Gfx12: 613] (I32 I32 I32) -> (I32) Valu {COMMUTES} "max(min(a, b), c), signed.";
    v_maxmin_i32: Vop3 [Gfx11 Gfx12: 612] (I32 I32 I32) -> (I32) Valu {COMMUTES} "min(max(a, b), c), signed.";
    v_min_i32: Vop2 [Gfx8 Gfx9: 12, Gfx10_3 Gfx11 Gfx12: 17] (I32 I32) -> (I32) Valu {COMMUTES} "The smaller signed integer.";
    v_max_i32: Vop2 [Gfx8 Gfx9: 13, Gfx10_3 Gfx11 Gfx12: 18] (I32 I32) -> (I32) Valu {COMMUTES} "The larger signed integer.";
    v_min3_i32: Vop3 [Gfx8 Gfx9: 465, Gfx10_3: 338, Gfx11 Gfx12: 538] (I32 I32 I32) -> (I32) Valu {COMMUTES} "The smallest of three signed integers.";
    v_max3_i32: Vop3 [Gfx8 Gfx9: 468, Gfx10_3: 341, Gfx11 Gfx12: 541] (I32 I32 I32) -> (I32) Valu {COMMUTES} "The largest of three signed integers.";
    v_med3_i32: Vop3 [Gfx8 Gfx9: 471, Gfx10_3: 344, Gfx11 Gfx12: 544] (I32 I32 I32) -> (I32) Valu {COMMUTES} "The middle one of three signed integers.";
    v_min_i16: Vop2 [Gfx8 Gfx9: 50, Gfx10_3 Gfx11 Gfx12: 780] (I16 I16) -> (I16) Valu {COMMUTES} "The smaller signed integer.";
    v_max_i16: Vop2 [Gfx8 Gfx9: 48, Gfx10_3 Gfx11 Gfx12: 778] (I16 I16) -> (I16) Valu {COMMUTES} "The larger signed integer.";
    v_min3_i16: Vop3 [Gfx9: 501, Gfx10_3: 850, Gfx11 Gfx12: 586] (I16 I16 I16) -> (I16) Valu {COMMUTES CLAMP OPSEL} "The smallest of three signed integers.";
    v_max3_i16: Vop3 [Gfx9: 504, Gfx10_3: 853, Gfx11 Gfx12: 589] (I16 I16 I16) -> (I16) Valu {COMMUTES CLAMP OPSEL} "The largest of three signed integers.";
    v_med3_i16: Vop3 [Gfx9: 507, Gfx10_3: 856, Gfx11 Gfx12: 592] (I16 I16 I16) -> (I16) Valu {COMMUTES CLAMP OPSEL} "The middle one of three signed integers.";
    v_add3_u32: Vop3 [Gfx9: 511, Gfx10_3: 877, Gfx11 Gfx12: 597] (B32 B32 B32) -> (B32) Valu {COMMUTES} "a + b + c.";
    v_lshl_add_u32: Vop3 [Gfx9: 509, Gfx10_3: 838, Gfx11 Gfx12: 582] (B32 B32 B32) -> (B32) Valu {} "(a << b) + c.";
    v_add_lshl_u32: Vop3 [Gfx9: 510, Gfx10_3: 839, Gfx11 Gfx12: 583] (B32 B32 B32) -> (B32) Valu {COMMUTES} "(a + b) << c.";
    v_xad_u32: Vop3 [Gfx9: 499, Gfx10_3: 837, Gfx11 Gfx12: 581] (B32 B32 B32) -> (B32) Valu {COMMUTES} "(a ^ b) + c.";
    v_sad_u8: Vop3 [Gfx8 Gfx9: 473, Gfx10_3: 346, Gfx11 Gfx12: 546] (B32 B32 B32) -> (B32) Valu {COMMUTES CLAMP} "c plus the distances between the bytes of a and b.";
    v_msad_u8: Vop3 [Gfx8 Gfx9: 484, Gfx10_3: 369, Gfx11 Gfx12: 569] (B32 B32 U32) -> (U32) Valu {CLAMP} "The sum of the differences of four bytes, skipping those that are zero in b, plus c.";
    v_sad_u32: Vop3 [Gfx8 Gfx9: 476, Gfx10_3: 349, Gfx11 Gfx12: 549] (B32 B32 B32) -> (B32) Valu {COMMUTES CLAMP} "c plus the distance between a and b.";
    v_lerp_u8: Vop3 [Gfx8 Gfx9: 461, Gfx10_3: 333, Gfx11 Gfx12: 533] (B32 B32 B32) -> (B32) Valu {COMMUTES} "Averages the bytes of a and b, rounding as c says.";
    v_lshl_or_b32: Vop3 [Gfx9: 512, Gfx10_3: 879, Gfx11 Gfx12: 598] (B32 B32 B32) -> (B32) Valu {} "(a << b) | c.";
    v_and_or_b32: Vop3 [Gfx9: 513, Gfx10_3: 881, Gfx11 Gfx12: 599] (B32 B32 B32) -> (B32) Valu {COMMUTES} "(a & b) | c.";
    v_or3_b32: Vop3 [Gfx9: 514, Gfx10_3: 882, Gfx11 Gfx12: 600] (B32 B32 B32) -> (B32) Valu {COMMUTES} "a | b | c.";
    v_xor3_b32: Vop3 [Gfx10_3: 376, Gfx11 Gfx12: 576] (B32 B32 B32) -> (B32) Valu {COMMUTES} "a ^ b ^ c.";
    v_bfi_b32: Vop3 [Gfx8 Gfx9: 458, Gfx10_3: 330, Gfx11 Gfx12: 530] (B32 B32 B32) -> (B32) Valu {} "b's bits where a has ones, c's elsewhere.";
    v_alignbit_b32: Vop3 [Gfx8 Gfx9: 462, Gfx10_3: 334, Gfx11 Gfx12: 534] (B32 B32 B32) -> (B32) Valu {} "32 bits of the pair a:b, from bit c.";
    v_alignbyte_b32: Vop3 [Gfx8 Gfx9: 463, Gfx10_3: 335, Gfx11 Gfx12: 535] (B32 B32 B32) -> (B32) Valu {} "32 bits of the pair a:b, from byte c.";
    v_perm_b32: Vop3 [Gfx8 Gfx9: 493, Gfx10_3: 836, Gfx11 Gfx12: 580] (B32 B32 B32) -> (B32) Valu {} "Picks four bytes of the pair a:b, as the bytes of c say.";

    // Bits
    v_and_b32: Vop2 [Gfx8 Gfx9: 19, Gfx10_3 Gfx11 Gfx12: 27] (B32 B32) -> (B32) Valu {COMMUTES} "a & b.";
    v_or_b32: Vop2 [Gfx8 Gfx9: 20, Gfx10_3 Gfx11 Gfx12: 28] (B32 B32) -> (B32) Valu {COMMUTES} "a | b.";
    v_xor_b32: Vop2 [Gfx8 Gfx9: 21, Gfx10_3 Gfx11 Gfx12: 29] (B32 B32) -> (B32) Valu {COMMUTES} "a ^ b.";
    v_xor_b16: Vop3 [Gfx11 Gfx12: 868] (B16 B16) -> (B16) Valu {COMMUTES} "a ^ b.";
    v_xnor_b32: Vop2 [Gfx10_3 Gfx11 Gfx12: 30] (B32 B32) -> (B32) Valu {COMMUTES} "~(a ^ b).";
    v_not_b32: Vop1 [Gfx8 Gfx9: 43, Gfx10_3 Gfx11 Gfx12: 55] (B32) -> (B32) Valu {} "Flips every bit.";
    v_bfrev_b32: Vop1 [Gfx8 Gfx9: 44, Gfx10_3 Gfx11 Gfx12: 56] (B32) -> (B32) Valu {} "Reverses the bits; also a short way to make some constants.";
    v_ffbh_u32: Vop1 [Gfx8 Gfx9: 45, Gfx10_3: 57, Gfx11 Gfx12: 57 "v_clz_i32_u32"] (U32) -> (I32) Valu {} "Counts leading zeros; -1 for zero.";
    v_ffbl_b32: Vop1 [Gfx8 Gfx9: 46, Gfx10_3: 58, Gfx11 Gfx12: 58 "v_ctz_i32_b32"] (B32) -> (I32) Valu {} "The position of the lowest set bit, or -1.";
    v_ffbh_i32: Vop1 [Gfx8 Gfx9: 47, Gfx10_3: 59, Gfx11 Gfx12: 59 "v_cls_i32"] (I32) -> (I32) Valu {} "Counts leading copies of the sign; -1 if all bits agree.";
    v_bcnt_u32_b32: Vop3 [Gfx8 Gfx9: 651, Gfx10_3: 868, Gfx11 Gfx12: 798] (B32 U32) -> (U32) Valu {} "b plus the number of a's set bits.";
    v_bfm_b32: Vop3 [Gfx8 Gfx9: 659, Gfx10_3: 867, Gfx11 Gfx12: 797] (U32 U32) -> (B32) Valu {} "A mask of a bits that starts at bit b.";
    v_lshlrev_b16: Vop2 [Gfx8 Gfx9: 42, Gfx10_3: 788, Gfx11 Gfx12: 824] (U16 B16) -> (B16) Valu {} "Shifts b left by a.";
    v_lshrrev_b16: Vop2 [Gfx8 Gfx9: 43, Gfx10_3: 775, Gfx11 Gfx12: 825] (U16 B16) -> (B16) Valu {} "Shifts b right by a, filling with zeros.";
    v_ashrrev_i16: Vop2 [Gfx8 Gfx9: 44, Gfx10_3: 776, Gfx11 Gfx12: 826] (U16 I16) -> (I16) Valu {} "Shifts b right by a, keeping its sign.";
    v_lshlrev_b32: Vop2 [Gfx8 Gfx9: 18, Gfx10_3: 26, Gfx11 Gfx12: 24] (U32 B32) -> (B32) Valu {} "Shifts b left by a.";
    v_lshrrev_b32: Vop2 [Gfx8 Gfx9: 16, Gfx10_3: 22, Gfx11 Gfx12: 25] (U32 B32) -> (B32) Valu {} "Shifts b right by a, filling with zeros.";
    v_ashrrev_i32: Vop2 [Gfx8 Gfx9: 17, Gfx10_3: 24, Gfx11 Gfx12: 26] (U32 I32) -> (I32) Valu {} "Shifts b right by a, keeping its sign.";
    v_lshlrev_b64: Vop2 [Gfx8 Gfx9: 655, Gfx10_3: 767, Gfx11: 828, Gfx12: 31] (U32 B64) -> (B64) Valu64 {} "Shifts b left by a.";
    v_lshrrev_b64: Vop3 [Gfx8 Gfx9: 656, Gfx10_3: 768, Gfx11 Gfx12: 829] (U32 B64) -> (B64) Valu64 {} "Shifts b right by a, filling with zeros.";
    v_ashrrev_i64: Vop3 [Gfx8 Gfx9: 657, Gfx10_3: 769, Gfx11 Gfx12: 830] (U32 I64) -> (I64) Valu64 {} "Shifts b right by a, keeping its sign.";

    // 16-bit arithmetic
    v_add_u16: Vop2 [Gfx8 Gfx9: 38, Gfx10_3 Gfx11 Gfx12: 771 "v_add_nc_u16"] (U16 U16) -> (U16) Valu {COMMUTES CLAMP OPSEL_GFX10} "a + b.";
    v_sub_u16: Vop2 [Gfx8 Gfx9: 39, Gfx10_3 Gfx11 Gfx12: 772 "v_sub_nc_u16"] (U16 U16) -> (U16) Valu {CLAMP OPSEL_GFX10} swaps(v_subrev_u16) "a - b.";
    v_subrev_u16: Vop2 [Gfx8 Gfx9: 40] (U16 U16) -> (U16) Valu {CLAMP} swaps(v_sub_u16) "b - a.";
    v_mul_lo_u16: Vop2 [Gfx8 Gfx9: 41, Gfx10_3 Gfx11 Gfx12: 773] (U16 U16) -> (U16) Valu {COMMUTES} "The low half of a product.";
    v_mad_u16: Vop3 [Gfx8: 491, Gfx9: 516, Gfx10_3: 832, Gfx11 Gfx12: 577] (U16 U16 U16) -> (U16) Valu {COMMUTES CLAMP OPSEL} "Unsigned a * b + c.";
    v_mad_i16: Vop3 [Gfx8: 492, Gfx9: 517, Gfx10_3: 862, Gfx11 Gfx12: 595] (I16 I16 I16) -> (I16) Valu {COMMUTES CLAMP OPSEL} "Signed a * b + c.";
    v_pk_add_u16: Vop3p [Gfx9 Gfx10_3 Gfx11 Gfx12: 10] (PkI16 PkI16) -> (PkI16) Valu {COMMUTES CLAMP} "Adds two pairs of unsigned 16-bit integers.";
    v_pk_sub_u16: Vop3p [Gfx9 Gfx10_3 Gfx11 Gfx12: 11] (PkI16 PkI16) -> (PkI16) Valu {CLAMP} "Subtracts two pairs of unsigned 16-bit integers.";
    v_pk_min_u16: Vop3p [Gfx9 Gfx10_3 Gfx11 Gfx12: 13] (PkI16 PkI16) -> (PkI16) Valu {COMMUTES CLAMP} "Takes the smaller of two pairs of unsigned 16-bit integers.";
    v_pk_max_u16: Vop3p [Gfx9 Gfx10_3 Gfx11 Gfx12: 12] (PkI16 PkI16) -> (PkI16) Valu {COMMUTES CLAMP} "Takes the larger of two pairs of unsigned 16-bit integers.";
    v_pk_mad_u16: Vop3p [Gfx9 Gfx10_3 Gfx11 Gfx12: 9] (PkI16 PkI16 PkI16) -> (PkI16) Valu {COMMUTES CLAMP} "a * b + c on pairs of unsigned 16-bit integers.";
    v_pk_add_i16: Vop3p [Gfx9 Gfx10_3 Gfx11 Gfx12: 2] (PkI16 PkI16) -> (PkI16) Valu {COMMUTES CLAMP} "Adds two pairs of signed 16-bit integers.";
    v_pk_sub_i16: Vop3p [Gfx9 Gfx10_3 Gfx11 Gfx12: 3] (PkI16 PkI16) -> (PkI16) Valu {CLAMP} "Subtracts two pairs of signed 16-bit integers.";
    v_pk_min_i16: Vop3p [Gfx9 Gfx10_3 Gfx11 Gfx12: 8] (PkI16 PkI16) -> (PkI16) Valu {COMMUTES CLAMP} "Takes the smaller of two pairs of signed 16-bit integers.";
    v_pk_max_i16: Vop3p [Gfx9 Gfx10_3 Gfx11 Gfx12: 7] (PkI16 PkI16) -> (PkI16) Valu {COMMUTES CLAMP} "Takes the larger of two pairs of signed 16-bit integers.";
    v_pk_mad_i16: Vop3p [Gfx9 Gfx10_3 Gfx11 Gfx12: 0] (PkI16 PkI16 PkI16) -> (PkI16) Valu {COMMUTES CLAMP} "a * b + c on pairs of signed 16-bit integers.";
    v_pk_mul_lo_u16: Vop3p [Gfx9 Gfx10_3 Gfx11 Gfx12: 1] (PkI16 PkI16) -> (PkI16) Valu {COMMUTES CLAMP} "Multiplies two pairs of 16-bit integers.";
    v_pk_lshlrev_b16: Vop3p [Gfx9 Gfx10_3 Gfx11 Gfx12: 4] (PkI16 PkI16) -> (PkI16) Valu {CLAMP} "Shifts each half of b left.";
    v_pk_lshrrev_b16: Vop3p [Gfx9 Gfx10_3 Gfx11 Gfx12: 5] (PkI16 PkI16) -> (PkI16) Valu {CLAMP} "Shifts each half of b right, filling with zeros.";
    v_pk_ashrrev_i16: Vop3p [Gfx9 Gfx10_3 Gfx11 Gfx12: 6] (PkI16 PkI16) -> (PkI16) Valu {CLAMP} "Shifts each half of b right, keeping the sign.";
    v_dot4_u32_u8: Vop3p [Gfx10_3 Gfx11 Gfx12: 23] (B32 B32 U32) -> (U32) Valu {COMMUTES CLAMP} "The dot product of four unsigned bytes, plus c.";
    v_dot4_i32_i8: Vop3p [Gfx10_3: 22] (B32 B32 I32) -> (I32) Valu {COMMUTES CLAMP} "The dot product of four signed bytes, plus c.";
    v_dot4_i32_iu8: Vop3p [Gfx11 Gfx12: 22] (B32 B32 I32) -> (I32) Valu {CLAMP} "The dot product of four bytes, each side signed where neg_lo says so, plus c.";
    v_dot4c_i32_i8: Vop2 [Gfx10_3: 13] (B32 B32 I32) -> (I32) Valu {COMMUTES TIED SHORT_ONLY} "Adds the dot product of four signed bytes to the result.";
    v_dot2_u32_u16: Vop3p [Gfx10_3: 21] (B32 B32 U32) -> (U32) Valu {COMMUTES CLAMP} "The dot product of two pairs of unsigned 16-bit integers, plus c.";
    v_dot2_i32_i16: Vop3p [Gfx10_3: 20] (B32 B32 I32) -> (I32) Valu {COMMUTES CLAMP} "The dot product of two pairs of signed 16-bit integers, plus c.";

    // Matrices. How many registers each takes depends on the chip and the wave's size.
    v_wmma_f32_16x16x16_f16: Vop3p [Gfx11 Gfx12: 64] (Any Any Any) -> (Any) Matrix {NEG_ABS} "a * b + c on 16 by 16 matrices that are spread over the wave's lanes: halves, summed in floats.";
    v_wmma_f16_16x16x16_f16: Vop3p [Gfx11 Gfx12: 66] (Any Any Any) -> (Any) Matrix {NEG_ABS} "a * b + c on 16 by 16 matrices of halves that are spread over the wave's lanes.";
    v_wmma_i32_16x16x16_iu8: Vop3p [Gfx11 Gfx12: 68] (Any Any Any) -> (Any) Matrix {CLAMP} "a * b + c on 16 by 16 matrices that are spread over the wave's lanes: bytes, signed where neg_lo says so, summed in integers.";
} } }
