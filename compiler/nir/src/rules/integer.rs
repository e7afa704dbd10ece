//! Rules that simplify integer arithmetic. Subtraction is written as adding a negation until the
//! late rules.

use super::{Rule, rules};

pub const RULES: &[Rule] = rules! {
    in "integer":
    subtract: "isub(a, b) => iadd(a, ineg(b))";
    double_negation: "ineg(ineg(a)) => a";
    abs_of_negation: "iabs(ineg(a)) => iabs(a)";
    abs_of_abs: "iabs(iabs(a)) => iabs(a)";
    abs_of_positive: "iabs(a:u31) => a";

    add_zero: "iadd(a, 0) => a";
    add_own_negation: "iadd(a, ineg(a)) => 0";
    add_cancels: "iadd(ineg(a), iadd(a, b)) => b";
    add_cancels_negation: "iadd(a, iadd(ineg(a), b)) => b";
    add_constants: "iadd(#a, iadd(b, #c)) => iadd(b, iadd(a, c))";
    add_constants_negated: "iadd(#a, ineg(iadd(b, #c))) => iadd(ineg(b), iadd(a, ineg(c)))";
    constant_outwards: "iadd(iadd:once(a, #b), c:varying) => iadd(iadd(a, c), b)";
    common_factor: "iadd(imul:once(a, b), imul:once(a, c)) => imul(a, iadd(b, c))";
    common_shift: "iadd(ishl:once(a, c), ishl:once(b, c)) => ishl(iadd(a, b), c)";
    carry_of_zero: "uadd_carry(a, 0) => 0";
    borrow_of_zero: "usub_borrow(a, 0) => 0";

    mul_zero: "imul(a, 0) => 0";
    mul_one: "imul(a, 1) => a";
    mul_minus_one: "imul(a, -1) => ineg(a)";
    mul_constants: "imul(#a, imul(b, #c)) => imul(b, imul(a, c))";
    mul_shifted: "imul(#a, ishl(b, #c)) => imul(b, ishl(a, c))";
    mul_by_pow2: "imul(a, #b:pow2) => ishl(a, find_lsb(b))";
    mul_by_negative_pow2: "imul(a, #b:neg_pow2) => ineg(ishl(a, find_lsb(b)))";
    mul_distributes: "imul(iadd:once(a, #b), #c) => iadd(imul(a, c), imul(b, c))";
    mul_bools: "imul(b2i32(a), b2i32(b)) => b2i32(iand(a, b))";
    mul_high_zero: "umul_high(a, 0) => 0";
    mul_high_pow2: "umul_high@32(a, #b:pow2) => ushr(ushr(a, 1), iadd(31, ineg(find_lsb(b))))";

    signed_div_one: "idiv(a, 1) => a";
    div_by_pow2: "udiv(a, #b:pow2) => ushr(a, find_lsb(b))";
    mod_by_pow2: "umod(a, #b:pow2) => iand(a, iadd(b, -1))";
    signed_mod_by_pow2: "imod(a, #b:pow2) => iand(a, iadd(b, -1))";
    div_of_positives: "idiv(a:u31, b:u31) => udiv(a, b)";
    mod_of_positives: "imod(a:u31, b:u31) => umod(a, b)";
    rem_of_positives: "irem(a:u31, b:u31) => umod(a, b)";

    min_of_same: "imin(a, a) => a";
    max_of_same: "imax(a, a) => a";
    unsigned_min_of_same: "umin(a, a) => a";
    unsigned_max_of_same: "umax(a, a) => a";
    unsigned_min_zero: "umin(a, 0) => 0";
    unsigned_max_zero: "umax(a, 0) => a";
    max_of_positive: "imax(a:u31, 0) => a";
    min_constants: "imin(#a, imin(b, #c)) => imin(b, imin(a, c))";
    max_constants: "imax(#a, imax(b, #c)) => imax(b, imax(a, c))";

    left_shift_by_zero: "ishl(a, 0) => a";
    signed_shift_by_zero: "ishr(a, 0) => a";
    right_shift_by_zero: "ushr(a, 0) => a";
    left_shift_of_zero: "ishl(0, a) => 0";
    signed_shift_of_zero: "ishr(0, a) => 0";
    right_shift_of_zero: "ushr(0, a) => 0";
    left_count_wraps: "ishl@32(a, iand(b, 31)) => ishl(a, b)";
    signed_count_wraps: "ishr@32(a, iand(b, 31)) => ishr(a, b)";
    right_count_wraps: "ushr@32(a, iand(b, 31)) => ushr(a, b)";
    two_left_shifts:
        "ishl@32(ishl(a, #b:below32), #c:below32) => n = iadd(b, c); \
         bcsel(ult(n, 32), ishl(a, n), 0)";
    two_right_shifts:
        "ushr@32(ushr(a, #b:below32), #c:below32) => n = iadd(b, c); \
         bcsel(ult(n, 32), ushr(a, n), 0)";
    shift_of_product: "ishl(imul(a, #b), #c) => imul(a, ishl(b, c))";
    shift_distributes: "ishl(iadd(a, #b), #c) => iadd(ishl(a, c), ishl(b, c))";
    shift_down_and_up: "ishl(ushr(a, #b), b) => iand(a, ishl(-1, b))";
    shift_up_and_down: "ushr(ishl(a, #b), b) => iand(a, ushr(-1, b))";

    low_of_join: "lo(join(a, b)) => a";
    high_of_join: "hi(join(a, b)) => b";
    join_of_halves: "join(lo(a), hi(a)) => a";
    low_of_extension: "lo(u2u64(a@32)) => a";
    high_of_extension: "hi(u2u64(a@32)) => 0";
    low_half_of_pack: "unpack_32_2x16_split_x(pack_32_2x16_split(a, b)) => a";
    high_half_of_pack: "unpack_32_2x16_split_y(pack_32_2x16_split(a, b)) => b";
    pack_of_halves: "pack_32_2x16_split(unpack_32_2x16_split_x(a), unpack_32_2x16_split_y(a)) => a";
    short_round_trip: "u2u16(u2u32(a@16)) => a";
    signed_short_round_trip: "i2i16(i2i32(a@16)) => a";
    byte_round_trip: "u2u8(u2u32(a@8)) => a";
    through_short: "u2u32(u2u16(a@32)) => iand(a, 0xffff)";
    through_byte: "u2u32(u2u8(a@32)) => iand(a, 0xff)";
    widen_low_half: "u2u32(unpack_32_2x16_split_x(a)) => iand(a, 0xffff)";
    widen_high_half: "u2u32(unpack_32_2x16_split_y(a)) => ushr(a, 16)";
};

/// The rule that the `wrong-algebraic-rule` fault adds. A shift rounds down, and a division towards
/// zero.
pub const WRONG: &[Rule] = rules! {
    signed_div_by_pow2: "idiv(a, #b:pow2) => ishr(a, find_lsb(b))";
};
