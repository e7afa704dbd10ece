//! Rules that simplify floating-point arithmetic. Subtraction and division are lowered before these
//! run.
//!
//! Some tempting rules are missing on purpose. `a / a` is not 1, since `a / a != a / a` is a test
//! for zero that shaders use; and `max(sqrt(a), 0)` keeps its `max`, which turns the NaN of a
//! negative `a` into 0.

use super::{Rule, rules};

pub const RULES: &[Rule] = rules! {
    in "float":
    double_negation: "fneg(fneg(a)) => a";
    abs_of_negation: "fabs(fneg(a)) => fabs(a)";
    abs_of_abs: "fabs(fabs(a)) => fabs(a)";
    abs_of_non_negative: signless "fabs(a:non_negative) => a";

    add_zero: signless "fadd(a, 0.0) => a";
    add_own_negation: finite "fadd(a, fneg(a)) => 0.0";
    add_cancels: finite "fadd(fneg(a), fadd(a, b)) => b";
    add_cancels_negation: finite "fadd(a, fadd(fneg(a), b)) => b";
    add_negations: signless "fadd(fneg(a), fneg(b)) => fneg(fadd(a, b))";
    add_constants: inexact "fadd(#a, fadd(b, #c)) => fadd(fadd(a, c), b)";
    add_constants_negated: signless "fadd(#a, fneg(fadd(b, #c))) => fadd(fadd(a, fneg(c)), fneg(b))";
    // Constants move towards the leaves, where unrolled copies of a sum or product can share them.
    constant_past_product: inexact
        "fadd:once(fadd:once(a:varying, fmul:once(b, c)), #d) => fadd(fadd(a, d), fmul(b, c))";
    constant_into_sum: inexact
        "fadd:once(fadd:once(a:varying, b:varying), #c) => fadd(fadd(a, c), b)";
    constant_into_fma: inexact
        "fadd:once(ffma:once(a, b, c:varying), #d) => fadd(ffma(a, b, d), c)";
    add_to_fma_constant: inexact "fadd(#a, ffma(b, c, #d)) => ffma(b, c, fadd(a, d))";
    // Each product then meets an addition of its own, and can fuse with it.
    products_apart: inexact
        "fadd(fadd:once(fmul:once(a, b), fmul:once(c, d)), e:no_product) => \
         fadd(fadd(fmul(a, b), e), fmul(c, d))";
    products_apart_negated: inexact
        "fadd(fadd:once(fmul:once(a, b), fneg:once(fmul:once(c, d))), e:no_product) => \
         fadd(fadd(fmul(a, b), e), fneg(fmul(c, d)))";
    // For a tiny negative `a` the subtraction rounds to 1, and the hardware's fract stays below 1.
    add_minus_floor: inexact "fadd(a, fneg(ffloor(a))) => ffract(a)";
    add_minus_fract: finite "fadd(a, fneg(ffract(a))) => ffloor(a)";
    one_minus_bool: "fadd(1.0, fneg(b2f32(a))) => b2f32(inot(a))";
    common_factor: finite "fadd(fmul:once(a, b), fmul:once(a, c)) => fmul(a, fadd(b, c))";
    add_to_own_double: inexact "fadd(fadd(a, a), a) => fmul(a, 3.0)";
    add_to_own_multiple: inexact
        "fadd(fmul:once(a, #b:ordinary:non_negative), a) => fmul(a, fadd(b, 1.0))";
    add_to_multiple_twice: finite "fadd(fmul:once(a, #b), fadd(a, a)) => fmul(a, fadd(b, 2.0))";

    mul_zero: finite "fmul(a, 0.0) => 0.0";
    // Arithmetic flushes a denormal to zero, and a copy does not.
    mul_one: inexact "fmul(a, 1.0) => a";
    mul_minus_one: "fmul(a, -1.0) => fneg(a)";
    mul_negations: "fmul(fneg(a), fneg(b)) => fmul(a, b)";
    mul_negation: "fmul(fneg(a), b) => fneg(fmul(a, b))";
    square_of_abs: "fmul(fabs(a), fabs(a)) => fmul(a, a)";
    mul_constants: inexact "fmul(#a, fmul(b, #c)) => fmul(fmul(a, c), b)";
    mul_constants_deep: inexact
        "fmul(#a, fmul:once(b:varying, fmul:once(c, #d))) => fmul(fmul(a, d), fmul(b, c))";
    constant_into_product: inexact
        "fmul:once(fmul:once(a:varying, b:varying), #c) => fmul(fmul(a, c), b)";
    mul_bools: "fmul(b2f32(a), b2f32(b)) => b2f32(iand(a, b))";
    square_of_root: finite "fmul(fsqrt(a), fsqrt(a)) => fabs(a)";
    mul_own_sign: signless "fmul(fsign(a), a) => fabs(a)";
    mulz_zero: "fmulz(a, 0.0) => 0.0";
    mulz_constant: signless "fmulz(a, #b:ordinary) => fmul(a, b)";
    fma_zero_factor: finite "ffma(a, 0.0, b) => b";
    fma_zero_addend: signless "ffma(a, b, 0.0) => fmul(a, b)";
    fma_one: "ffma(a, 1.0, b) => fadd(a, b)";
    fma_minus_one: "ffma(a, -1.0, b) => fadd(fneg(a), b)";
    fma_negations: "ffma(fneg(a), fneg(b), c) => ffma(a, b, c)";
    fma_square_of_abs: "ffma(fabs(a), fabs(a), b) => ffma(a, a, b)";
    fma_of_multiple: inexact "ffma(#a, fmul:once(b, #c), d) => ffma(fmul(a, c), b, d)";
    blend_by_bool: finite "flrp(a, b, b2f32(c)) => bcsel(c, b, a)";
    blend_at_zero: finite "flrp(a, b, 0.0) => a";
    blend_at_one: finite "flrp(a, b, 1.0) => b";
    blend_of_same: finite "flrp(a, a, b) => a";
    blend_from_zero: finite "flrp(0.0, a, b) => fmul(a, b)";
    fma_constants: inexact "ffma(#a, #b, c) => fadd(fmul(a, b), c)";

    double_reciprocal: inexact "frcp(frcp(a)) => a";
    reciprocal_of_root: inexact "frcp(fsqrt(a)) => frsq(a)";
    reciprocal_of_rsq: inexact "frcp(frsq(a)) => fsqrt(a)";
    exp_of_log: finite "fexp2(flog2(a)) => fabs(a)";
    log_of_exp: signless "flog2(fexp2(a)) => a";
    log_of_root: inexact "flog2(fsqrt(a)) => fmul(0.5, flog2(a))";
    reciprocal_of_exp: inexact "frcp(fexp2:once(a)) => fexp2(fneg(a))";
    product_of_exps: inexact "fmul(fexp2:once(a), fexp2:once(b)) => fexp2(fadd(a, b))";
    power_half: signless "fexp2(fmul(flog2(a), 0.5)) => fsqrt(a)";
    power_two: finite "fexp2(fmul(flog2(a), 2.0)) => fmul(a, a)";
    power_three: finite "fexp2(fmul(flog2(a), 3.0)) => fmul(fmul(a, a), a)";
    power_four: finite "fexp2(fmul(flog2(a), 4.0)) => s = fmul(a, a); fmul(s, s)";
    power_five: finite "fexp2(fmul(flog2(a), 5.0)) => s = fmul(a, a); fmul(fmul(s, s), a)";
    power_eight: finite "fexp2(fmul(flog2(a), 8.0)) => s = fmul(a, a); t = fmul(s, s); fmul(t, t)";

    min_of_same: inexact "fmin(a, a) => a";
    max_of_same: inexact "fmax(a, a) => a";
    min_again: "fmin(fmin(a, b), b) => fmin(a, b)";
    max_again: "fmax(fmax(a, b), b) => fmax(a, b)";
    min_constants: "fmin(#a, fmin(b, #c)) => fmin(fmin(a, c), b)";
    max_constants: "fmax(#a, fmax(b, #c)) => fmax(fmax(a, c), b)";
    max_with_negation: "fmax(a, fneg(a)) => fabs(a)";
    max_of_bools: "fmax(b2f32(a), b2f32(b)) => b2f32(ior(a, b))";
    min_of_bools: "fmin(b2f32(a), b2f32(b)) => b2f32(iand(a, b))";
    clamp_to_unit: "fmin(fmax(a, 0), 1.0) => fsat(a)";
    clamp_to_unit_reversed: finite "fmax(fmin(a, 1.0), 0.0) => fsat(a)";
    // min, max and fsat turn a NaN into a number, so a range alone does not make them idle.
    max_of_non_negative: signless "fmax(a:number:non_negative, 0.0) => a";
    min_of_small: "fmin(a:number:at_most_one, 1.0) => a";
    max_of_small: "fmax(a:at_most_one, 0) => fsat(a)";
    min_of_non_negative: finite "fmin(a:non_negative, 1.0) => fsat(a)";
    saturate_twice: "fsat(fsat(a)) => fsat(a)";
    saturate_unit: signless "fsat(a:number:unit) => a";
    saturate_max: "fsat(fmax(a, 0.0)) => fsat(a)";
    saturate_min: "fsat(fmin(a:number, 1.0)) => fsat(a)";

    floor_of_whole: "ffloor(a:whole) => a";
    ceil_of_whole: "fceil(a:whole) => a";
    trunc_of_whole: "ftrunc(a:whole) => a";
    round_of_whole: "fround_even(a:whole) => a";
    fract_of_whole: finite "ffract(a:whole) => 0.0";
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
    float_round_trip: finite "i2f32(f2i32(a@32)) => ftrunc(a)";
    double_round_trip: "f2f32(f2f64(a@32)) => a";
    half_round_trip: "f2f16(f2f32(a@16)) => a";
};
