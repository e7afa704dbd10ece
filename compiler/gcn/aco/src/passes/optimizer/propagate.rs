//! Lets instructions take directly what selection computed for them in an instruction of its own.
//!
//! An encoding has room for more than registers: constants, a sign and an absolute value for each
//! source, and an offset for an address. Using those is free, and often leaves the other
//! instruction dead.
//!
//! ```example propagate_operands
//! v1: %11 = v_mul_f32 -1.0, %10
//! v1: %14 = v_mul_f32 1.0, |%13|
//! v1: %15 = v_max_f32 %11, %14
//! =>
//! ...
//! v1: %15 = v_max_f32 -%10, |%13|
//! ```

use core_session::{PassInfo, pass};

use super::{Optimizer, Rule, addresses, booleans, copies, floats, rule};
use crate::Program;
use crate::properties::{SINGLE_OFFSETS, UNMASKED, WHOLE_OPERANDS};

pub const PASS: PassInfo = pass!(
    optional "propagate_operands",
    "Folds constants, SGPRs, negations, absolute values and address offsets into the \
     instructions that use them."
)
.needs(&[UNMASKED, WHOLE_OPERANDS, SINGLE_OFFSETS]);

const RULES: &[Rule] = &[
    rule("", copies::see_through_vectors),
    rule("the value was already uniform, so no lane needs to be read", copies::read_uniform_lane),
    rule("a negation or absolute value became a source modifier", floats::fold_sign),
    rule("a constant part of the address moved into the instruction", addresses::fold_offset),
    rule("the address is uniform, so it needs no VGPR", addresses::use_scalar_address),
    rule("an operation with a constant was trivial", booleans::drop_identity),
    rule("a uniform boolean is tested directly", booleans::test_directly),
];

pub fn run(program: &mut Program) -> bool {
    let changed = Optimizer::new(program).run(RULES);
    copies::separate(program);
    changed
}
