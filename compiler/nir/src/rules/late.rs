//! Rules that choose the forms that hardware prefers. They would hide patterns from the others, so
//! they run last.

use super::{Rule, rules};

/// A dot product that is added to something can start from that, which saves the addition.
pub const CHAINS: &[Rule] = rules! {
    in "late":
    chain_of_two: inexact
        "fadd(ffma:once(a, b, fmul:once(c:varying, d:varying)), e:varying) => \
         ffma(a, b, ffma(c, d, e))";
    chain_of_three: inexact
        "fadd(ffma:once(a, b, ffma:once(c, d, fmul:once(e:varying, f:varying))), g:varying) => \
         ffma(a, b, ffma(c, d, ffma(e, f, g)))";
    chain_of_four: inexact
        "fadd(ffma:once(a, b, ffma:once(c, d, ffma:once(e, f, fmul:once(g:varying, h:varying)))), \
         i:varying) => ffma(a, b, ffma(c, d, ffma(e, f, ffma(g, h, i))))";
};

pub const FUSION: &[Rule] = rules! {
    in "late":
    fuse_sole_use: inexact "fadd(fmul:once(a, b), c) => ffma(a, b, c)";
    fuse: inexact "fadd(fmul:fusable(a, b), c) => ffma(a, b, c)";
    fuse_negated: inexact "fadd(fneg(fmul:fusable(a, b)), c) => ffma(fneg(a), b, c)";
    fuse_abs: inexact "fadd(fabs(fmul:fusable(a, b)), c) => ffma(fabs(a), fabs(b), c)";
};

pub const RULES: &[Rule] = rules! {
    in "late":
    negation_into_product: "fneg(fmul:once(a, b)) => fmul(fneg(a), b)";
    // Where the terms cancel, the sum is +0 both ways, so its negation would lose its sign.
    negation_into_sum: signless "fneg(fadd:once(a, b)) => fadd(fneg(a), fneg(b))";
    negation_into_fma: signless "fneg(ffma:once(a, b, c)) => ffma(fneg(a), b, fneg(c))";
    double_negation: "fneg(fneg(a)) => a";
    float_subtract: "fadd(a, fneg(b)) => fsub(a, b)";
    // One addition after the select does the work of two before it.
    select_of_sums: "bcsel(a, fadd:once(b, c), fadd:once(b, d)) => fadd(b, bcsel(a, c, d))";
    select_sum_or_difference:
        "bcsel(a, fadd:once(b, c), fsub:once(b, d)) => fadd(b, bcsel(a, c, fneg(d)))";
    select_difference_or_sum:
        "bcsel(a, fsub:once(b, c), fadd:once(b, d)) => fadd(b, bcsel(a, fneg(c), d))";
    subtract: "iadd(a, ineg(b)) => isub(a, b)";
    short_multiply: "imul@32(a:u24, b:u24) => umul24(a, b)";
};
