//! Rules that simplify comparisons, selects, and operations on booleans and bits.
//!
//! Every comparison of floats comes from SPIR-V marked exact, since its answer for NaN is
//! specified. So only exact rules can match one, and `a < b ? a : b` stays a select: with a NaN for
//! `b`, a minimum would give `a`.

use super::{Rule, rules};

pub const RULES: &[Rule] = rules! {
    in "logic":
    double_not: "inot(inot(a)) => a";
    not_equal: "inot(ieq:once(a, b)) => ine(a, b)";
    not_unequal: "inot(ine:once(a, b)) => ieq(a, b)";
    not_less: "inot(ilt:once(a, b)) => ige(a, b)";
    not_at_least: "inot(ige:once(a, b)) => ilt(a, b)";
    not_below: "inot(ult:once(a, b)) => uge(a, b)";
    not_above_or_same: "inot(uge:once(a, b)) => ult(a, b)";
    not_float_less: "inot(flt:once(a:number, b:number)) => fge(a, b)";
    not_float_at_least: "inot(fge:once(a:number, b:number)) => flt(a, b)";
    not_float_equal: "inot(feq:once(a, b)) => fneu(a, b)";
    not_float_unequal: "inot(fneu:once(a, b)) => feq(a, b)";

    and_same: "iand(a, a) => a";
    and_zero: "iand(a, 0) => 0";
    and_ones: "iand(a, -1) => a";
    and_own_not: "iand(a, inot(a)) => 0";
    and_again: "iand(iand(a, b), b) => iand(a, b)";
    and_absorbs: "iand(ior(a, b), b) => b";
    and_constants: "iand(#a, iand(b, #c)) => iand(b, iand(a, c))";
    and_of_nots: "iand(inot:once(a), inot:once(b)) => inot(ior(a, b))";
    and_of_bools: "iand(b2i32(a), b2i32(b)) => b2i32(iand(a, b))";
    and_bool_one: "iand(b2i32(a), 1) => b2i32(a)";
    and_both_zero: "iand(ieq:once(a@32, 0), ieq:once(b@32, 0)) => ieq(ior(a, b), 0)";
    // A NaN fails its comparison, but min and max would drop it.
    and_two_upper_bounds:
        "iand(flt:once(a:number, c), flt:once(b:number, c)) => flt(fmax(a, b), c)";
    and_two_lower_bounds:
        "iand(flt:once(c, a:number), flt:once(c, b:number)) => flt(c, fmin(a, b))";
    and_two_at_least: "iand(fge:once(a:number, c), fge:once(b:number, c)) => fge(fmin(a, b), c)";
    and_two_at_most: "iand(fge:once(c, a:number), fge:once(c, b:number)) => fge(c, fmax(a, b))";
    mask_of_top_byte: "iand(ushr@32(a, 24), 0xff) => ushr(a, 24)";
    mask_of_top_half: "iand(ushr@32(a, 16), 0xffff) => ushr(a, 16)";
    or_same: "ior(a, a) => a";
    or_zero: "ior(a, 0) => a";
    or_ones: "ior(a, -1) => -1";
    or_own_not: "ior(a, inot(a)) => -1";
    or_again: "ior(ior(a, b), b) => ior(a, b)";
    or_absorbs: "ior(iand(a, b), b) => b";
    or_drops_not: "ior(a, iand(inot(a), b)) => ior(a, b)";
    or_constants: "ior(#a, ior(b, #c)) => ior(b, ior(a, c))";
    or_of_nots: "ior(inot:once(a), inot:once(b)) => inot(iand(a, b))";
    or_of_bools: "ior(b2i32(a), b2i32(b)) => b2i32(ior(a, b))";
    or_either_nonzero: "ior(ine:once(a@32, 0), ine:once(b@32, 0)) => ine(ior(a, b), 0)";
    or_two_upper_bounds: "ior(flt:once(a, c), flt:once(b, c)) => flt(fmin(a, b), c)";
    or_two_lower_bounds: "ior(flt:once(c, a), flt:once(c, b)) => flt(c, fmax(a, b))";
    or_two_at_least: "ior(fge:once(a, c), fge:once(b, c)) => fge(fmax(a, b), c)";
    or_two_at_most: "ior(fge:once(c, a), fge:once(c, b)) => fge(c, fmin(a, b))";
    or_upper_bounds_apart:
        "ior(ior:once(d, flt:once(a, #c)), flt:once(b, c)) => ior(d, flt(fmin(a, b), c))";
    or_lower_bounds_apart:
        "ior(ior:once(d, flt:once(#c, a)), flt:once(c, b)) => ior(d, flt(c, fmax(a, b)))";
    xor_same: "ixor(a, a) => 0";
    xor_zero: "ixor(a, 0) => a";
    xor_ones: "ixor(a, -1) => inot(a)";
    xor_cancels: "ixor(ixor(a, b), b) => a";
    xor_constants: "ixor(#a, ixor(b, #c)) => ixor(b, ixor(a, c))";

    equal_same: "ieq(a, a) => true";
    unequal_same: "ine(a, a) => false";
    less_same: "ilt(a, a) => false";
    at_least_same: "ige(a, a) => true";
    below_same: "ult(a, a) => false";
    above_or_same_same: "uge(a, a) => true";
    below_zero: "ult(a, 0) => false";
    at_least_zero: "uge(a, 0) => true";
    above_zero: "ult(0, a) => ine(a, 0)";
    positive_below_zero: "ilt(a:u31, 0) => false";
    positive_at_least_zero: "ige(a:u31, 0) => true";
    equal_true: "ieq(a@1, true) => a";
    equal_false: "ieq(a@1, false) => inot(a)";
    unequal_true: "ine(a@1, true) => inot(a)";
    unequal_false: "ine(a@1, false) => a";
    equal_bool: "ieq(b2i32(a), #b) => bcsel(a, ieq(b, 1), ieq(b, 0))";
    unequal_bool: "ine(b2i32(a), #b) => bcsel(a, ine(b, 1), ine(b, 0))";
    equal_bools: "ieq(b2i32(a), b2i32(b)) => ieq(a, b)";
    unequal_bools: "ine(b2i32(a), b2i32(b)) => ine(a, b)";
    equal_sum: "ieq(iadd:once(a, #b), #c) => ieq(a, iadd(c, ineg(b)))";
    unequal_sum: "ine(iadd:once(a, #b), #c) => ine(a, iadd(c, ineg(b)))";
    equal_difference: "ieq(iadd:once(a, ineg(b)), 0) => ieq(a, b)";
    unequal_difference: "ine(iadd:once(a, ineg(b)), 0) => ine(a, b)";
    equal_select: "ieq(bcsel(a, #b, #c), #d) => bcsel(a, ieq(b, d), ieq(c, d))";
    unequal_select: "ine(bcsel(a, #b, #c), #d) => bcsel(a, ine(b, d), ine(c, d))";

    float_less_same: "flt(a, a) => false";
    less_negations: "flt(fneg(a), fneg(b)) => flt(b, a)";
    at_least_negations: "fge(fneg(a), fneg(b)) => fge(b, a)";
    negation_less: "flt(fneg(a), #b) => flt(fneg(b), a)";
    less_than_negation: "flt(#a, fneg(b)) => flt(b, fneg(a))";
    negation_at_least: "fge(fneg(a), #b) => fge(fneg(b), a)";
    at_least_negation: "fge(#a, fneg(b)) => fge(b, fneg(a))";
    negation_equal: "feq(fneg(a), #b) => feq(a, fneg(b))";
    negation_unequal: "fneu(fneg(a), #b) => fneu(a, fneg(b))";
    float_equal_bool: "feq(b2f32(a), #b) => bcsel(a, feq(b, 1.0), feq(b, 0.0))";
    float_unequal_bool: "fneu(b2f32(a), #b) => bcsel(a, fneu(b, 1.0), fneu(b, 0.0))";
    less_than_bool: "flt(#b, b2f32(a)) => bcsel(a, flt(b, 1.0), flt(b, 0.0))";
    bool_less: "flt(b2f32(a), #b) => bcsel(a, flt(1.0, b), flt(0.0, b))";
    float_equal_select: "feq(bcsel(a, #b, #c), #d) => bcsel(a, feq(b, d), feq(c, d))";
    float_unequal_select: "fneu(bcsel(a, #b, #c), #d) => bcsel(a, fneu(b, d), fneu(c, d))";
    non_negative_less: "flt(a:non_negative, 0.0) => false";
    positive_saturated: "flt(0.0, fsat:once(a)) => flt(0.0, a)";
    positive_max: "flt(0.0, fmax(a, 0.0)) => flt(0.0, a)";
    difference_negative: "flt(fadd:once(a, fneg(b)), 0.0) => flt(a, b)";
    difference_positive: "flt(0.0, fadd:once(a, fneg(b))) => flt(b, a)";

    select_true: "bcsel(true, a, b) => a";
    select_false: "bcsel(false, a, b) => b";
    select_same: "bcsel(a, b, b) => b";
    select_on_not: "bcsel(inot(a), b, c) => bcsel(a, c, b)";
    select_again_then: "bcsel(a, bcsel(a, b, c), d) => bcsel(a, b, d)";
    select_again_else: "bcsel(a, b, bcsel(a, c, d)) => bcsel(a, b, d)";
    select_is_or: "bcsel(a, true, b@1) => ior(a, b)";
    select_is_or_itself: "bcsel(a, a, b) => ior(a, b)";
    select_is_and: "bcsel(a, b@1, false) => iand(a, b)";
    select_is_and_itself: "bcsel(a, b, a) => iand(a, b)";
    select_is_and_not: "bcsel(a, false, b@1) => iand(inot(a), b)";
    select_is_or_not: "bcsel(a, b@1, true) => ior(inot(a), b)";
    select_shares_then: "bcsel(a, b, bcsel:once(c, b, d)) => bcsel(ior(a, c), b, d)";
    select_shares_else: "bcsel(a, bcsel:once(b, c, d), d) => bcsel(iand(a, b), c, d)";
    select_float_bool: "bcsel@32(a, 1.0, 0) => b2f32(a)";
    select_integer_bool: "bcsel@32(a, 1, 0) => b2i32(a)";
    select_float_not: "bcsel@32(ieq:once(a, b), 0, 1.0) => b2f32(ine(a, b))";
    select_smaller_integer: "bcsel(ilt(a, b), a, b) => imin(a, b)";
    select_larger_integer: "bcsel(ilt(a, b), b, a) => imax(a, b)";
    select_smaller_unsigned: "bcsel(ult(a, b), a, b) => umin(a, b)";
    select_larger_unsigned: "bcsel(ult(a, b), b, a) => umax(a, b)";
    scale_or_not: inexact "bcsel(a, fmul:once(b, #c), b) => fmul(b, bcsel(a, c, 1.0))";
    add_to_constant_select: "fadd(bcsel:once(a, #b, #c), #d) => bcsel(a, fadd(b, d), fadd(c, d))";
    scale_constant_select: "fmul(bcsel:once(a, #b, #c), #d) => bcsel(a, fmul(b, d), fmul(c, d))";
    scale_bool: "fmul(b2f32:once(a), #b) => bcsel(a, b, fmul(b, 0.0))";
    offset_constant_select: "iadd(bcsel:once(a, #b, #c), #d) => bcsel(a, iadd(b, d), iadd(c, d))";
    shift_constant_select: "ishl(bcsel:once(a, #b, #c), #d) => bcsel(a, ishl(b, d), ishl(c, d))";
    convert_constant_select: "i2f32(bcsel:once(a, #b, #c)) => bcsel(a, i2f32(b), i2f32(c))";
};
