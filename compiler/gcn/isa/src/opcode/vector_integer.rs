//! Vector moves, integer arithmetic and bit operations: one result for each lane.
//!
//! The columns are explained in the parent module.

macro_rules! vector_integer_rows { ([$next:ident $($later:ident)*] $($rows:tt)*) => { $next! { [$($later)*] $($rows)*
    v_illegal: Vop2 [_, _, 0, 0] () -> () Valu {SHORT_ONLY} "Raises an exception, so that a wave which strays into zeroed memory stops.";
    v_nop: Vop1 [0, 0, 0, 0] () -> () Valu {} "Does nothing, on the vector unit.";
    v_mov_b32: Vop1 [1, 1, 1, 1] (B32) -> (B32) Valu {} "Copies a value to each active lane.";
    v_mov_b16: Vop1 [_, _, _, 28] (B16) -> (B16) Valu {TRUE_16} "Copies half a register.";
    v_swap_b32: Vop1 [_, 81, 101, 101] (B32 B32) -> (B32 B32) Valu {SHORT_ONLY} "Exchanges two registers.";
    v_swap_b16: Vop1 [_, _, _, 102] (B16 B16) -> (B16 B16) Valu {SHORT_ONLY TRUE_16} "Exchanges two halves of registers.";
    v_cndmask_b32: Vop2 [0, 0, 1, 1] (B32 B32 Mask) -> (B32) Valu {NEG_ABS} "b where the lane's bit of the mask is set, else a.";

    // Across lanes
    v_readfirstlane_b32: Vop1 [2, 2, 2, 2] (B32) -> (B32) Valu {SCALAR_RESULT SHORT_ONLY} "Copies the first active lane to an SGPR.";
    v_readlane_b32: Vop3 [649, 649, 864, 864] (B32 U32) -> (B32) Valu {SCALAR_RESULT} "Copies lane b to an SGPR, active or not.";
    v_writelane_b32: Vop3 [650, 650, 865, 865] (B32 U32 B32) -> (B32) Valu {TIED} "Writes a scalar to lane b, active or not.";
    v_permlane16_b32: Vop3 [_, _, 887, 603] (B32 B32 B32) -> (B32) Valu {MERGES} "Shuffles within each row of 16 lanes, by the nibbles of b and c.";
    v_permlanex16_b32: Vop3 [_, _, 888, 604] (B32 B32 B32) -> (B32) Valu {MERGES} "Shuffles from the neighbouring row of 16 lanes, by the nibbles of b and c.";
    v_permlane64_b32: Vop1 [_, _, _, 103] (B32) -> (B32) Valu {SHORT_ONLY} "Exchanges the two halves of the wave.";
    v_mbcnt_lo_u32_b32: Vop3 [652, 652, 869, 799] (B32 U32) -> (U32) Valu {} "b plus the mask's set bits below this lane, among lanes 0 to 31.";
    v_mbcnt_hi_u32_b32: Vop3 [653, 653, 870, 800] (B32 U32) -> (U32) Valu {} "b plus the mask's set bits below this lane, among lanes 32 to 63.";

    // 32-bit arithmetic
    v_add_u32: Vop2 [_, 52, 37 "v_add_nc_u32", 37 "v_add_nc_u32"] (U32 U32) -> (U32) Valu {COMMUTES CLAMP} "a + b.";
    v_add_co_u32: Vop2 [25 "v_add_u32", 25, 783, 768] (U32 U32) -> (U32 Mask) Valu {COMMUTES CLAMP} "a + b, with each lane's carry in a mask.";
    v_addc_co_u32: Vop2 [28 "v_addc_u32", 28, 40 "v_add_co_ci_u32", 32 "v_add_co_ci_u32"] (U32 U32 Mask) -> (U32 Mask) Valu {COMMUTES CLAMP} "a + b, with a carry in and out.";
    v_sub_u32: Vop2 [_, 53, 38 "v_sub_nc_u32", 38 "v_sub_nc_u32"] (U32 U32) -> (U32) Valu {CLAMP} swaps(v_subrev_u32) "a - b.";
    v_sub_co_u32: Vop2 [26 "v_sub_u32", 26, 784, 769] (U32 U32) -> (U32 Mask) Valu {CLAMP} swaps(v_subrev_co_u32) "a - b, with each lane's borrow in a mask.";
    v_subb_co_u32: Vop2 [29 "v_subb_u32", 29, 41 "v_sub_co_ci_u32", 33 "v_sub_co_ci_u32"] (U32 U32 Mask) -> (U32 Mask) Valu {CLAMP} swaps(v_subbrev_co_u32) "a - b, with a borrow in and out.";
    v_subrev_u32: Vop2 [_, 54, 39 "v_subrev_nc_u32", 39 "v_subrev_nc_u32"] (U32 U32) -> (U32) Valu {CLAMP} swaps(v_sub_u32) "b - a.";
    v_subrev_co_u32: Vop2 [27 "v_subrev_u32", 27, 793, 770] (U32 U32) -> (U32 Mask) Valu {CLAMP} swaps(v_sub_co_u32) "b - a, with each lane's borrow in a mask.";
    v_subbrev_co_u32: Vop2 [30 "v_subbrev_u32", 30, 42 "v_subrev_co_ci_u32", 34 "v_subrev_co_ci_u32"] (U32 U32 Mask) -> (U32 Mask) Valu {CLAMP} swaps(v_subb_co_u32) "b - a, with a borrow in and out.";
    v_add_i32: Vop3 [_, 668, 895 "v_add_nc_i32", 806 "v_add_nc_i32"] (I32 I32) -> (I32) Valu {COMMUTES CLAMP} "Signed a + b, which can saturate.";
    v_sub_i32: Vop3 [_, 669, 886 "v_sub_nc_i32", 805 "v_sub_nc_i32"] (I32 I32) -> (I32) Valu {CLAMP} "Signed a - b, which can saturate.";
    v_add_i16: Vop3 [_, 670, 781 "v_add_nc_i16", 781 "v_add_nc_i16"] (I16 I16) -> (I16) Valu {COMMUTES CLAMP OPSEL} "Signed a + b, which can saturate.";
    v_sub_i16: Vop3 [_, 671, 782 "v_sub_nc_i16", 782 "v_sub_nc_i16"] (I16 I16) -> (I16) Valu {CLAMP OPSEL} "Signed a - b, which can saturate.";
    v_mul_lo_u32: Vop3 [645, 645, 361, 812] (U32 U32) -> (U32) QuarterRate {COMMUTES} "The low half of a product.";
    v_mul_hi_u32: Vop3 [646, 646, 362, 813] (U32 U32) -> (U32) QuarterRate {COMMUTES} "The high half of the unsigned product.";
    v_mul_u32_u24: Vop2 [8, 8, 11, 11] (U32 U32) -> (U32) Valu {COMMUTES CLAMP} "Multiplies unsigned 24-bit numbers, at full rate.";
    v_mul_hi_u32_u24: Vop2 [9, 9, 12, 12] (U32 U32) -> (U32) Valu {COMMUTES} "The high bits of the product of unsigned 24-bit numbers.";
    v_mad_u32_u24: Vop3 [451, 451, 323, 523] (U32 U32 U32) -> (U32) Valu {COMMUTES CLAMP} "a * b + c, with unsigned 24-bit factors.";
    v_mad_u32_u16: Vop3 [_, 497, 883, 601] (U16 U16 U32) -> (U32) Valu {COMMUTES CLAMP OPSEL} "a * b + c, with unsigned 16-bit factors.";
    v_mad_u64_u32: Vop3 [488, 488, 374, 766] (U32 U32 U64) -> (U64 Mask) QuarterRate {COMMUTES CLAMP} "a * b + c, unsigned, with a 64-bit sum.";
    v_bfe_u32: Vop3 [456, 456, 328, 528] (U32 U32 U32) -> (U32) Valu {} "Extracts c bits of a from bit b, unsigned.";
    v_minmax_u32: Vop3 [_, _, _, 611] (U32 U32 U32) -> (U32) Valu {COMMUTES} "max(min(a, b), c), unsigned.";
    v_maxmin_u32: Vop3 [_, _, _, 610] (U32 U32 U32) -> (U32) Valu {COMMUTES} "min(max(a, b), c), unsigned.";
    v_min_u32: Vop2 [14, 14, 19, 19] (U32 U32) -> (U32) Valu {COMMUTES} "The smaller unsigned integer.";
    v_max_u32: Vop2 [15, 15, 20, 20] (U32 U32) -> (U32) Valu {COMMUTES} "The larger unsigned integer.";
    v_min3_u32: Vop3 [466, 466, 339, 539] (U32 U32 U32) -> (U32) Valu {COMMUTES} "The smallest of three unsigned integers.";
    v_max3_u32: Vop3 [469, 469, 342, 542] (U32 U32 U32) -> (U32) Valu {COMMUTES} "The largest of three unsigned integers.";
    v_med3_u32: Vop3 [472, 472, 345, 545] (U32 U32 U32) -> (U32) Valu {COMMUTES} "The middle one of three unsigned integers.";
    v_min_u16: Vop2 [49, 49, 779, 779] (U16 U16) -> (U16) Valu {COMMUTES} "The smaller unsigned integer.";
    v_max_u16: Vop2 [47, 47, 777, 777] (U16 U16) -> (U16) Valu {COMMUTES} "The larger unsigned integer.";
    v_min3_u16: Vop3 [_, 502, 851, 587] (U16 U16 U16) -> (U16) Valu {COMMUTES CLAMP OPSEL} "The smallest of three unsigned integers.";
    v_max3_u16: Vop3 [_, 505, 854, 590] (U16 U16 U16) -> (U16) Valu {COMMUTES CLAMP OPSEL} "The largest of three unsigned integers.";
    v_med3_u16: Vop3 [_, 508, 857, 593] (U16 U16 U16) -> (U16) Valu {COMMUTES CLAMP OPSEL} "The middle one of three unsigned integers.";
    v_mul_hi_i32: Vop3 [647, 647, 364, 814] (I32 I32) -> (I32) QuarterRate {COMMUTES} "The high half of the signed product.";
    v_mul_i32_i24: Vop2 [6, 6, 9, 9] (I32 I32) -> (I32) Valu {COMMUTES CLAMP} "Multiplies signed 24-bit numbers, at full rate.";
    v_mul_hi_i32_i24: Vop2 [7, 7, 10, 10] (I32 I32) -> (I32) Valu {COMMUTES} "The high bits of the product of signed 24-bit numbers.";
    v_mad_i32_i24: Vop3 [450, 450, 322, 522] (I32 I32 I32) -> (I32) Valu {COMMUTES CLAMP} "a * b + c, with signed 24-bit factors.";
    v_mad_i32_i16: Vop3 [_, 498, 885, 602] (I16 I16 I32) -> (I32) Valu {COMMUTES CLAMP OPSEL} "a * b + c, with signed 16-bit factors.";
    v_mad_i64_i32: Vop3 [489, 489, 375, 767] (I32 I32 I64) -> (I64 Mask) QuarterRate {COMMUTES CLAMP} "a * b + c, signed, with a 64-bit sum.";
    v_bfe_i32: Vop3 [457, 457, 329, 529] (I32 U32 U32) -> (I32) Valu {} "Extracts c bits of a from bit b, signed.";
    v_minmax_i32: Vop3 [_, _, _, 613] (I32 I32 I32) -> (I32) Valu {COMMUTES} "max(min(a, b), c), signed.";
    v_maxmin_i32: Vop3 [_, _, _, 612] (I32 I32 I32) -> (I32) Valu {COMMUTES} "min(max(a, b), c), signed.";
    v_min_i32: Vop2 [12, 12, 17, 17] (I32 I32) -> (I32) Valu {COMMUTES} "The smaller signed integer.";
    v_max_i32: Vop2 [13, 13, 18, 18] (I32 I32) -> (I32) Valu {COMMUTES} "The larger signed integer.";
    v_min3_i32: Vop3 [465, 465, 338, 538] (I32 I32 I32) -> (I32) Valu {COMMUTES} "The smallest of three signed integers.";
    v_max3_i32: Vop3 [468, 468, 341, 541] (I32 I32 I32) -> (I32) Valu {COMMUTES} "The largest of three signed integers.";
    v_med3_i32: Vop3 [471, 471, 344, 544] (I32 I32 I32) -> (I32) Valu {COMMUTES} "The middle one of three signed integers.";
    v_min_i16: Vop2 [50, 50, 780, 780] (I16 I16) -> (I16) Valu {COMMUTES} "The smaller signed integer.";
    v_max_i16: Vop2 [48, 48, 778, 778] (I16 I16) -> (I16) Valu {COMMUTES} "The larger signed integer.";
    v_min3_i16: Vop3 [_, 501, 850, 586] (I16 I16 I16) -> (I16) Valu {COMMUTES CLAMP OPSEL} "The smallest of three signed integers.";
    v_max3_i16: Vop3 [_, 504, 853, 589] (I16 I16 I16) -> (I16) Valu {COMMUTES CLAMP OPSEL} "The largest of three signed integers.";
    v_med3_i16: Vop3 [_, 507, 856, 592] (I16 I16 I16) -> (I16) Valu {COMMUTES CLAMP OPSEL} "The middle one of three signed integers.";
    v_add3_u32: Vop3 [_, 511, 877, 597] (B32 B32 B32) -> (B32) Valu {COMMUTES} "a + b + c.";
    v_lshl_add_u32: Vop3 [_, 509, 838, 582] (B32 B32 B32) -> (B32) Valu {} "(a << b) + c.";
    v_add_lshl_u32: Vop3 [_, 510, 839, 583] (B32 B32 B32) -> (B32) Valu {COMMUTES} "(a + b) << c.";
    v_xad_u32: Vop3 [_, 499, 837, 581] (B32 B32 B32) -> (B32) Valu {COMMUTES} "(a ^ b) + c.";
    v_sad_u8: Vop3 [473, 473, 346, 546] (B32 B32 B32) -> (B32) Valu {COMMUTES CLAMP} "c plus the distances between the bytes of a and b.";
    v_msad_u8: Vop3 [484, 484, 369, 569] (B32 B32 U32) -> (U32) Valu {CLAMP} "The sum of the differences of four bytes, skipping those that are zero in b, plus c.";
    v_sad_u32: Vop3 [476, 476, 349, 549] (B32 B32 B32) -> (B32) Valu {COMMUTES CLAMP} "c plus the distance between a and b.";
    v_lerp_u8: Vop3 [461, 461, 333, 533] (B32 B32 B32) -> (B32) Valu {COMMUTES} "Averages the bytes of a and b, rounding as c says.";
    v_lshl_or_b32: Vop3 [_, 512, 879, 598] (B32 B32 B32) -> (B32) Valu {} "(a << b) | c.";
    v_and_or_b32: Vop3 [_, 513, 881, 599] (B32 B32 B32) -> (B32) Valu {COMMUTES} "(a & b) | c.";
    v_or3_b32: Vop3 [_, 514, 882, 600] (B32 B32 B32) -> (B32) Valu {COMMUTES} "a | b | c.";
    v_xor3_b32: Vop3 [_, _, 376, 576] (B32 B32 B32) -> (B32) Valu {COMMUTES} "a ^ b ^ c.";
    v_bfi_b32: Vop3 [458, 458, 330, 530] (B32 B32 B32) -> (B32) Valu {} "b's bits where a has ones, c's elsewhere.";
    v_alignbit_b32: Vop3 [462, 462, 334, 534] (B32 B32 B32) -> (B32) Valu {} "32 bits of the pair a:b, from bit c.";
    v_alignbyte_b32: Vop3 [463, 463, 335, 535] (B32 B32 B32) -> (B32) Valu {} "32 bits of the pair a:b, from byte c.";
    v_perm_b32: Vop3 [493, 493, 836, 580] (B32 B32 B32) -> (B32) Valu {} "Picks four bytes of the pair a:b, as the bytes of c say.";

    // Bits
    v_and_b32: Vop2 [19, 19, 27, 27] (B32 B32) -> (B32) Valu {COMMUTES} "a & b.";
    v_or_b32: Vop2 [20, 20, 28, 28] (B32 B32) -> (B32) Valu {COMMUTES} "a | b.";
    v_xor_b32: Vop2 [21, 21, 29, 29] (B32 B32) -> (B32) Valu {COMMUTES} "a ^ b.";
    v_xor_b16: Vop3 [_, _, _, 868] (B16 B16) -> (B16) Valu {COMMUTES} "a ^ b.";
    v_xnor_b32: Vop2 [_, _, 30, 30] (B32 B32) -> (B32) Valu {COMMUTES} "~(a ^ b).";
    v_not_b32: Vop1 [43, 43, 55, 55] (B32) -> (B32) Valu {} "Flips every bit.";
    v_bfrev_b32: Vop1 [44, 44, 56, 56] (B32) -> (B32) Valu {} "Reverses the bits; also a short way to make some constants.";
    v_ffbh_u32: Vop1 [45, 45, 57, 57 "v_clz_i32_u32"] (U32) -> (I32) Valu {} "Counts leading zeros; -1 for zero.";
    v_ffbl_b32: Vop1 [46, 46, 58, 58 "v_ctz_i32_b32"] (B32) -> (I32) Valu {} "The position of the lowest set bit, or -1.";
    v_ffbh_i32: Vop1 [47, 47, 59, 59 "v_cls_i32"] (I32) -> (I32) Valu {} "Counts leading copies of the sign; -1 if all bits agree.";
    v_bcnt_u32_b32: Vop3 [651, 651, 868, 798] (B32 U32) -> (U32) Valu {} "b plus the number of a's set bits.";
    v_bfm_b32: Vop3 [659, 659, 867, 797] (U32 U32) -> (B32) Valu {} "A mask of a bits that starts at bit b.";
    v_lshlrev_b16: Vop2 [42, 42, 788, 824] (U16 B16) -> (B16) Valu {} "Shifts b left by a.";
    v_lshrrev_b16: Vop2 [43, 43, 775, 825] (U16 B16) -> (B16) Valu {} "Shifts b right by a, filling with zeros.";
    v_ashrrev_i16: Vop2 [44, 44, 776, 826] (U16 I16) -> (I16) Valu {} "Shifts b right by a, keeping its sign.";
    v_lshlrev_b32: Vop2 [18, 18, 26, 24] (U32 B32) -> (B32) Valu {} "Shifts b left by a.";
    v_lshrrev_b32: Vop2 [16, 16, 22, 25] (U32 B32) -> (B32) Valu {} "Shifts b right by a, filling with zeros.";
    v_ashrrev_i32: Vop2 [17, 17, 24, 26] (U32 I32) -> (I32) Valu {} "Shifts b right by a, keeping its sign.";
    v_lshlrev_b64: Vop3 [655, 655, 767, 828] (U32 B64) -> (B64) Valu64 {} "Shifts b left by a.";
    v_lshrrev_b64: Vop3 [656, 656, 768, 829] (U32 B64) -> (B64) Valu64 {} "Shifts b right by a, filling with zeros.";
    v_ashrrev_i64: Vop3 [657, 657, 769, 830] (U32 I64) -> (I64) Valu64 {} "Shifts b right by a, keeping its sign.";

    // 16-bit arithmetic
    v_add_u16: Vop2 [38, 38, 771 "v_add_nc_u16", 771 "v_add_nc_u16"] (U16 U16) -> (U16) Valu {COMMUTES CLAMP OPSEL_GFX10} "a + b.";
    v_sub_u16: Vop2 [39, 39, 772 "v_sub_nc_u16", 772 "v_sub_nc_u16"] (U16 U16) -> (U16) Valu {CLAMP OPSEL_GFX10} swaps(v_subrev_u16) "a - b.";
    v_subrev_u16: Vop2 [40, 40, _, _] (U16 U16) -> (U16) Valu {CLAMP} swaps(v_sub_u16) "b - a.";
    v_mul_lo_u16: Vop2 [41, 41, 773, 773] (U16 U16) -> (U16) Valu {COMMUTES} "The low half of a product.";
    v_mad_u16: Vop3 [491, 516, 832, 577] (U16 U16 U16) -> (U16) Valu {COMMUTES CLAMP OPSEL} "Unsigned a * b + c.";
    v_mad_i16: Vop3 [492, 517, 862, 595] (I16 I16 I16) -> (I16) Valu {COMMUTES CLAMP OPSEL} "Signed a * b + c.";
    v_pk_add_u16: Vop3p [_, 10, 10, 10] (PkI16 PkI16) -> (PkI16) Valu {COMMUTES CLAMP} "Adds two pairs of unsigned 16-bit integers.";
    v_pk_sub_u16: Vop3p [_, 11, 11, 11] (PkI16 PkI16) -> (PkI16) Valu {CLAMP} "Subtracts two pairs of unsigned 16-bit integers.";
    v_pk_min_u16: Vop3p [_, 13, 13, 13] (PkI16 PkI16) -> (PkI16) Valu {COMMUTES CLAMP} "Takes the smaller of two pairs of unsigned 16-bit integers.";
    v_pk_max_u16: Vop3p [_, 12, 12, 12] (PkI16 PkI16) -> (PkI16) Valu {COMMUTES CLAMP} "Takes the larger of two pairs of unsigned 16-bit integers.";
    v_pk_mad_u16: Vop3p [_, 9, 9, 9] (PkI16 PkI16 PkI16) -> (PkI16) Valu {COMMUTES CLAMP} "a * b + c on pairs of unsigned 16-bit integers.";
    v_pk_add_i16: Vop3p [_, 2, 2, 2] (PkI16 PkI16) -> (PkI16) Valu {COMMUTES CLAMP} "Adds two pairs of signed 16-bit integers.";
    v_pk_sub_i16: Vop3p [_, 3, 3, 3] (PkI16 PkI16) -> (PkI16) Valu {CLAMP} "Subtracts two pairs of signed 16-bit integers.";
    v_pk_min_i16: Vop3p [_, 8, 8, 8] (PkI16 PkI16) -> (PkI16) Valu {COMMUTES CLAMP} "Takes the smaller of two pairs of signed 16-bit integers.";
    v_pk_max_i16: Vop3p [_, 7, 7, 7] (PkI16 PkI16) -> (PkI16) Valu {COMMUTES CLAMP} "Takes the larger of two pairs of signed 16-bit integers.";
    v_pk_mad_i16: Vop3p [_, 0, 0, 0] (PkI16 PkI16 PkI16) -> (PkI16) Valu {COMMUTES CLAMP} "a * b + c on pairs of signed 16-bit integers.";
    v_pk_mul_lo_u16: Vop3p [_, 1, 1, 1] (PkI16 PkI16) -> (PkI16) Valu {COMMUTES CLAMP} "Multiplies two pairs of 16-bit integers.";
    v_pk_lshlrev_b16: Vop3p [_, 4, 4, 4] (PkI16 PkI16) -> (PkI16) Valu {CLAMP} "Shifts each half of b left.";
    v_pk_lshrrev_b16: Vop3p [_, 5, 5, 5] (PkI16 PkI16) -> (PkI16) Valu {CLAMP} "Shifts each half of b right, filling with zeros.";
    v_pk_ashrrev_i16: Vop3p [_, 6, 6, 6] (PkI16 PkI16) -> (PkI16) Valu {CLAMP} "Shifts each half of b right, keeping the sign.";
    v_dot4_u32_u8: Vop3p [_, _, 23, 23] (B32 B32 U32) -> (U32) Valu {COMMUTES CLAMP} "The dot product of four unsigned bytes, plus c.";
    v_dot4_i32_i8: Vop3p [_, _, 22, _] (B32 B32 I32) -> (I32) Valu {COMMUTES CLAMP} "The dot product of four signed bytes, plus c.";
    v_dot4_i32_iu8: Vop3p [_, _, _, 22] (B32 B32 I32) -> (I32) Valu {CLAMP} "The dot product of four bytes, each side signed or not, plus c.";
    v_dot4c_i32_i8: Vop2 [_, _, 13, _] (B32 B32 I32) -> (I32) Valu {COMMUTES TIED SHORT_ONLY} "Adds the dot product of four signed bytes to the result.";
    v_dot2_u32_u16: Vop3p [_, _, 21, _] (B32 B32 U32) -> (U32) Valu {COMMUTES CLAMP} "The dot product of two pairs of unsigned 16-bit integers, plus c.";
    v_dot2_i32_i16: Vop3p [_, _, 20, _] (B32 B32 I32) -> (I32) Valu {COMMUTES CLAMP} "The dot product of two pairs of signed 16-bit integers, plus c.";
} } }
