//! Rules that simplify floating-point arithmetic. Subtraction and division are lowered before these run.

use super::{Rule, rules};

pub const RULES: &[Rule] = rules! {
    double_negation: "fneg(fneg(a)) => a";
    abs_of_negation: "fabs(fneg(a)) => fabs(a)";
    abs_of_abs: "fabs(fabs(a)) => fabs(a)";
    abs_of_non_negative: "fabs(a:non_negative) => a";

    add_zero: inexact "fadd(a, 0.0) => a";
    add_own_negation: inexact "fadd(a, fneg(a)) => 0.0";
    add_cancels: inexact "fadd(fneg(a), fadd(a, b)) => b";
    add_cancels_negation: inexact "fadd(a, fadd(fneg(a), b)) => b";
    add_cancels_sum: inexact "fadd(a, fneg(fadd(a, b))) => fneg(b)";
    add_negations: "fadd(fneg(a), fneg(b)) => fneg(fadd(a, b))";
    add_constants: inexact "fadd(#a, fadd(b, #c)) => fadd(fadd(a, c), b)";
    add_constants_negated: inexact "fadd(#a, fneg(fadd(b, #c))) => fadd(fadd(a, fneg(c)), fneg(b))";
    add_minus_floor: "fadd(a, fneg(ffloor(a))) => ffract(a)";
    add_minus_fract: inexact "fadd(a, fneg(ffract(a))) => ffloor(a)";
    one_minus_bool: "fadd(1.0, fneg(b2f32(a))) => b2f32(inot(a))";
    common_factor: inexact "fadd(fmul:once(a, b), fmul:once(a, c)) => fmul(a, fadd(b, c))";
    add_to_own_multiple: inexact "fadd(fmul:once(a, #b), a) => fmul(a, fadd(b, 1.0))";

    mul_zero: inexact "fmul(a, 0.0) => 0.0";
    mul_one: "fmul(a, 1.0) => a";
    mul_minus_one: "fmul(a, -1.0) => fneg(a)";
    mul_negations: "fmul(fneg(a), fneg(b)) => fmul(a, b)";
    mul_negation: "fmul(fneg(a), b) => fneg(fmul(a, b))";
    square_of_abs: "fmul(fabs(a), fabs(a)) => fmul(a, a)";
    mul_constants: inexact "fmul(#a, fmul(b, #c)) => fmul(fmul(a, c), b)";
    mul_constants_deep: inexact "fmul(#a, fmul:once(b:varying, fmul:once(c, #d))) => fmul(fmul(a, d), fmul(b, c))";
    scale_scaled_sum: inexact "fmul(#a, fadd:once(fmul:once(b, #c), #d)) => fadd(fmul(b, fmul(a, c)), fmul(a, d))";
    mul_bools: "fmul(b2f32(a), b2f32(b)) => b2f32(iand(a, b))";
    mul_own_reciprocal: inexact "fmul(a, frcp(a)) => 1.0";
    square_of_root: inexact "fmul(fsqrt(a), fsqrt(a)) => fabs(a)";
    mul_own_sign: inexact "fmul(fsign(a), a) => fabs(a)";
    mulz_zero: "fmulz(a, 0.0) => 0.0";
    mulz_constant: inexact "fmulz(a, #b) => fmul(a, b)";
    fma_zero_factor: inexact "ffma(a, 0.0, b) => b";
    fma_zero_addend: inexact "ffma(a, b, 0.0) => fmul(a, b)";
    fma_one: "ffma(a, 1.0, b) => fadd(a, b)";
    fma_constants: inexact "ffma(#a, #b, c) => fadd(fmul(a, b), c)";

    double_reciprocal: inexact "frcp(frcp(a)) => a";
    reciprocal_of_root: inexact "frcp(fsqrt(a)) => frsq(a)";
    reciprocal_of_rsq: inexact "frcp(frsq(a)) => fsqrt(a)";
    root_of_square: inexact "fsqrt(fmul(a, a)) => fabs(a)";
    exp_of_log: inexact "fexp2(flog2(a)) => fabs(a)";
    log_of_exp: inexact "flog2(fexp2(a)) => a";
    log_of_root: inexact "flog2(fsqrt(a)) => fmul(0.5, flog2(a))";
    reciprocal_of_exp: inexact "frcp(fexp2:once(a)) => fexp2(fneg(a))";
    product_of_exps: inexact "fmul(fexp2:once(a), fexp2:once(b)) => fexp2(fadd(a, b))";
    power_half: inexact "fexp2(fmul(flog2(a), 0.5)) => fsqrt(a)";
    power_two: inexact "fexp2(fmul(flog2(a), 2.0)) => fmul(a, a)";
    power_three: inexact "fexp2(fmul(flog2(a), 3.0)) => fmul(fmul(a, a), a)";
    power_four: inexact "fexp2(fmul(flog2(a), 4.0)) => s = fmul(a, a); fmul(s, s)";
    power_five: inexact "fexp2(fmul(flog2(a), 5.0)) => s = fmul(a, a); fmul(fmul(s, s), a)";
    power_eight: inexact "fexp2(fmul(flog2(a), 8.0)) => s = fmul(a, a); t = fmul(s, s); fmul(t, t)";

    min_of_same: "fmin(a, a) => a";
    max_of_same: "fmax(a, a) => a";
    min_again: "fmin(fmin(a, b), b) => fmin(a, b)";
    max_again: "fmax(fmax(a, b), b) => fmax(a, b)";
    min_constants: "fmin(#a, fmin(b, #c)) => fmin(fmin(a, c), b)";
    max_constants: "fmax(#a, fmax(b, #c)) => fmax(fmax(a, c), b)";
    max_with_negation: "fmax(a, fneg(a)) => fabs(a)";
    max_of_bools: "fmax(b2f32(a), b2f32(b)) => b2f32(ior(a, b))";
    min_of_bools: "fmin(b2f32(a), b2f32(b)) => b2f32(iand(a, b))";
    clamp_to_unit: "fmin(fmax(a, 0.0), 1.0) => fsat(a)";
    clamp_to_unit_reversed: inexact "fmax(fmin(a, 1.0), 0.0) => fsat(a)";
    max_of_non_negative: inexact "fmax(a:non_negative, 0.0) => a";
    min_of_small: inexact "fmin(a:at_most_one, 1.0) => a";
    max_of_small: "fmax(a:at_most_one, 0.0) => fsat(a)";
    min_of_non_negative: inexact "fmin(a:non_negative, 1.0) => fsat(a)";
    saturate_twice: "fsat(fsat(a)) => fsat(a)";
    saturate_unit: inexact "fsat(a:unit) => a";
    saturate_max: "fsat(fmax(a, 0.0)) => fsat(a)";
    saturate_min: inexact "fsat(fmin(a, 1.0)) => fsat(a)";

    floor_of_whole: "ffloor(a:whole) => a";
    ceil_of_whole: "fceil(a:whole) => a";
    trunc_of_whole: "ftrunc(a:whole) => a";
    round_of_whole: "fround_even(a:whole) => a";
    fract_of_whole: inexact "ffract(a:whole) => 0.0";
    signed_of_trunc: "f2i32(ftrunc(a)) => f2i32(a)";
    unsigned_of_trunc: "f2u32(ftrunc(a)) => f2u32(a)";
    unsigned_of_floor: "f2u32(ffloor(a)) => f2u32(a)";
    signed_of_floor: "f2i32(ffloor(a:non_negative)) => f2i32(a)";
    signed_of_bool: "f2i32(b2f32(a)) => b2i32(a)";
    unsigned_of_bool: "f2u32(b2f32(a)) => b2i32(a)";
    float_of_signed_bool: "i2f32(b2i32(a)) => b2f32(a)";
    float_of_unsigned_bool: "u2f32(b2i32(a)) => b2f32(a)";
    signed_round_trip: "f2i32(i2f32(a@32:u24)) => a";
    unsigned_round_trip: "f2u32(u2f32(a@32:u24)) => a";
    float_round_trip: inexact "i2f32(f2i32(a@32)) => ftrunc(a)";
    half_round_trip: "f2f16(f2f32(a@16)) => a";
};
