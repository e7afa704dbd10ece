//! What the decision to unroll needs to know about a loop's body.
//!
//! The cost is the number of instructions that Mesa's NIR has for the same body when it decides.
//! Mesa has by then loaded all inputs at the top of the shader, and still reaches memory through
//! derefs, so neither an input nor the scaling of a counter counts here.

use rustc_hash::FxHashSet;

use super::arrays::{self, Walk, byte_offset};
use crate::analysis::trip_count::LoopAnalysis;
use crate::{
    AluOp, CompilerOptions, Function, Instr, Intrinsic, IntrinsicFlags, Loop, Node, Op, Region,
    Src, Value, Variables,
};

/// `flrp` is yet to become a subtraction, a multiplication and an addition.
const BLEND_COST: u64 = 3;
/// What a 64-bit operation costs where the chip has to do it in halves, and a division.
const SPLIT_COST: u64 = 5;
const LONG_DIVISION_COST: u64 = 100;

#[derive(Default)]
pub struct Body {
    /// All its instructions, with constants and phis.
    pub instructions: usize,
    pub cost: u64,
    /// The instruction that was made last.
    pub newest: Option<Value>,
    pub has_loop: bool,
    /// It fetches a texel, or reaches a buffer at an offset that is not constant.
    pub has_slow_load: bool,
    /// A counter picks one of an array of inputs or outputs.
    pub indexes_interface: bool,
    pub local_arrays: Vec<Walk>,
    /// The lengths of the arrays in buffers and shared memory that a counter indexes.
    pub buffer_arrays: Vec<u32>,
}

impl Body {
    pub fn of(
        func: &Function,
        variables: &Variables,
        options: &CompilerOptions,
        repeat: &Loop,
        analysis: &LoopAnalysis,
    ) -> Body {
        let mut body = Body { has_loop: contains_loop(&repeat.body), ..Body::default() };
        let mut free = FxHashSet::default();
        let values = repeat.body.values();
        for &value in &values {
            let instr = &func[value];
            if let Some(offset) = byte_offset(instr) {
                free.extend(arrays::scaled_counter(func, analysis, offset).map(|(term, _)| term));
            }
            // In each copy, a select on a counter folds away together with its comparison.
            if instr.alu() == Some(AluOp::Bcsel) && tests_counter(func, analysis, instr.srcs[0]) {
                free.extend([value, instr.srcs[0].value]);
            }
            body.has_slow_load |= is_slow_load(func, instr);
            body.indexes_interface |= indexes_interface(instr, analysis);
            body.local_arrays.extend(arrays::local_walk(func, variables, analysis, value));
            body.buffer_arrays
                .extend(arrays::buffer_array_length(func, variables, analysis, instr));
        }
        let paid = values.iter().filter(|value| !free.contains(value));
        body.cost = paid.map(|&value| cost(func, options, &func[value])).sum();
        body.instructions = values.len();
        body.newest = values.into_iter().max();
        body
    }
}

fn contains_loop(region: &Region) -> bool {
    let has_loop = |node: &Node| matches!(node, Node::Loop(_)) || node.regions().any(contains_loop);
    region.nodes.iter().any(has_loop)
}

fn cost(func: &Function, options: &CompilerOptions, instr: &Instr) -> u64 {
    use Intrinsic::{LoadInput, LoadInterpolatedInput};
    match instr.op {
        Op::Const(_) | Op::Undef | Op::Phi | Op::Deref(_) | Op::Alu(AluOp::Mov) => 0,
        Op::Alu(AluOp::Flrp) => BLEND_COST,
        Op::Alu(op) => {
            let is_wide = func.operation_bits(op, &instr.srcs) == 64;
            match is_wide && !options.supports(op, 64) {
                true if op.is_integer_division() => LONG_DIVISION_COST,
                true => SPLIT_COST,
                false => 1,
            }
        }
        Op::Intrinsic(LoadInput | LoadInterpolatedInput, _) => 0,
        Op::Intrinsic(intrinsic, _) if intrinsic.has(IntrinsicFlags::SYSTEM_VALUE) => 0,
        Op::Intrinsic(..) | Op::Tex(_) | Op::Call(_) => 1,
    }
}

/// Whether the condition compares a counter with a constant.
fn tests_counter(func: &Function, analysis: &LoopAnalysis, condition: Src) -> bool {
    let instr = &func[condition.value];
    instr.alu().is_some_and(AluOp::is_comparison)
        && instr.srcs.iter().any(|&src| func.constant(src).is_some())
        && instr.srcs.iter().any(|&src| analysis.counter(src).is_some())
}

fn is_slow_load(func: &Function, instr: &Instr) -> bool {
    use Intrinsic::*;
    match instr.op {
        Op::Tex(_) | Op::Intrinsic(LoadGlobal, _) => true,
        Op::Intrinsic(LoadUbo | LoadSsbo | StoreSsbo, _) => {
            byte_offset(instr).is_some_and(|offset| func.constant(offset).is_none())
        }
        _ => false,
    }
}

fn indexes_interface(instr: &Instr, analysis: &LoopAnalysis) -> bool {
    let Some((intrinsic, _)) = instr.intrinsic() else { return false };
    let is_counter = |name| {
        let position = intrinsic.src_position(name);
        position.is_some_and(|position| analysis.counter(instr.srcs[position]).is_some())
    };
    intrinsic.io_mode().is_some() && (is_counter("offset") || is_counter("vertex"))
}
