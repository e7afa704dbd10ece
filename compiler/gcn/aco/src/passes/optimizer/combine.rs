//! Merges an instruction with the one that computes its operand, where the chip can do both at
//! once.
//!
//! The merged instruction takes the place of the later one, and may be merged again. The earlier
//! one stays until dead-code elimination.
//!
//! ```example combine_instructions
//! v1: %13 = v_min_f32 %10, %12
//! v1: %16 = v_min_f32 %13, %15
//! v1: %17 = v_med3_f32 0, 1.0, %16  // a clamp to [0, 1]
//! =>
//! ...
//! v1: %17 = v_min3_f32 %10, %12, %15 clamp
//! ```

use core_session::{PassInfo, pass};

use super::{Optimizer, Rule, booleans, bytes, floats, halves, packed, rule, three_operands};
use crate::Program;
use crate::properties::{SINGLE_OFFSETS, UNMASKED, WHOLE_OPERANDS};

pub const PASS: PassInfo = pass!(
    optional "combine_instructions",
    "Merges pairs of instructions into one: multiply-adds, three-operand forms, clamps and \
     inverted comparisons."
)
.needs(&[UNMASKED, WHOLE_OPERANDS, SINGLE_OFFSETS]);

/// The first that applies is taken.
const RULES: &[Rule] = &[
    rule("a multiplication and an addition became one multiply-add", floats::fuse_multiply_add),
    rule(
        "a clamp to [0, 1], a scale or a negation became a modifier",
        floats::fold_output_modifier,
    ),
    rule("a product with a boolean became a selection", floats::select_instead_of_multiply),
    rule("conversions from half precision became part of a multiply-add", halves::read_halves),
    rule("a conversion to half precision became part of a multiply-add", halves::write_half),
    rule("a clamp to [0, 1] became a modifier", packed::fold_clamp),
    rule("a multiplication and an addition became one multiply-add", packed::fuse_multiply_add),
    rule("the load has cleared the other bits already", bytes::drop_mask),
    rule("shifts and masks became one bit-field extract", bytes::extract_once),
    rule("the conversion picks its byte by itself", bytes::convert_byte),
    rule("a minimum and a maximum became a median", three_operands::clamp_with_median),
    rule("two operations became one with three operands", three_operands::fuse),
    rule("a negation was folded into a comparison or a logic operation", booleans::fold_not),
    rule(
        "a comparison has no bits for inactive lanes, so they need not be cleared",
        booleans::drop_exec_mask,
    ),
    rule("a boolean is added as a carry", booleans::add_as_carry),
];

pub fn run(program: &mut Program) -> bool {
    Optimizer::new(program).run(RULES)
}
