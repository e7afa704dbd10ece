//! The ways in which the interpreter can be asked to depart from a plain run, for comparing two
//! forms of a shader.

use std::cell::RefCell;
use std::rc::Rc;

use nir::{AluOp, BaseType, Dim, Function, Instr, Op, Shader, TexOp, TexSrc, Value};

use crate::Auditor;
use crate::inspection::Inspection;

/// The options of a run. The default is a plain run.
#[derive(Clone, Copy, Default)]
pub struct RunOptions<'a> {
    pub perturb: Option<Perturb>,
    /// Rounds the product of an `ffma` that is not `precise`, as chips with an unfused multiply-add
    /// do.
    pub splits_ffma: bool,
    /// Interpolates inputs with fused multiply-adds.
    pub fuses_interpolation: bool,
    /// Stages as they were before the last pass. Where the pass only rounds differently, their
    /// values are taken.
    pub follows: &'a [&'a Shader],
    pub inspection: Option<&'a Inspection<'a>>,
    pub auditor: Option<&'a Rc<RefCell<dyn Auditor>>>,
}

/// Asks for a perturbed run: one that takes liberties, to find the results that can't be relied
/// on. Those are the ones that differ from a plain run's.
#[derive(Clone, Copy, Debug)]
pub struct Perturb {
    pub level: PerturbLevel,
    /// Seed 0 moves every result up and seed 1 down. The others go either way.
    pub seed: u32,
}

/// What a perturbed run may do differently. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PerturbLevel {
    /// What the source language leaves open is undefined. Nothing is rounded differently.
    Undefined,
    /// What a chip works out in its own way is moved a little: interpolation, some lookups,
    /// products that may be fused. NaNs, infinities and denormals are undefined.
    Hardware,
    /// Every float that is not exact is moved by a few units in the last place.
    Rounding,
    /// Floats are moved as much, but arithmetic is never undefined: a NaN goes on as a NaN. That
    /// shows how far a result moves where rounding may make a NaN on the way to it.
    RoundingThroughNans,
}

/// Whether the instruction is a lookup or a sum over lanes whose lowered form may round
/// differently.
pub(crate) fn is_approximate(instr: &Instr) -> bool {
    match &instr.op {
        Op::Tex(tex) => {
            let moves_coordinates =
                matches!(tex.dim, Dim::Cube | Dim::Rect) || tex.has(TexSrc::Projector);
            let filters = matches!(tex.op, TexOp::Tex | TexOp::Txb | TexOp::Txl | TexOp::Txd);
            tex.dest_type == BaseType::Float
                && (tex.op == TexOp::Lod || filters && moves_coordinates)
        }
        Op::Intrinsic(_, indices) => matches!(indices.reduction, Some(AluOp::Fadd | AluOp::Fmul)),
        _ => false,
    }
}

/// For each value, whether [`PerturbLevel::Hardware`] moves it.
pub(crate) fn left_to_hardware(function: &Function) -> Vec<bool> {
    let may_fuse = fusable_values(function);
    let is_left = |(instr, may_fuse): (&Instr, bool)| match instr.alu() {
        // Chips mix 16 and 32 bits within one instruction.
        Some(_) if instr.shape.bits == 16 => true,
        Some(AluOp::Fmul | AluOp::Fmulz) => !instr.exact && may_fuse,
        Some(AluOp::Ffma) => instr.exact,
        _ => is_approximate(instr),
    };
    function.instrs.iter().zip(may_fuse).map(is_left).collect()
}

/// For each value, whether sums read it and nothing else does. A back end fuses only the products
/// that nothing else needs.
fn fusable_values(function: &Function) -> Vec<bool> {
    let mut is_read = vec![false; function.instrs.len()];
    let mut is_needed_alone = vec![false; function.instrs.len()];
    // Backwards, so that a negation's own readers are known by the time it is reached.
    for reader in values_in_order(function).into_iter().rev() {
        let can_fuse = match function[reader].alu() {
            Some(AluOp::Fadd | AluOp::Fsub) => true,
            Some(AluOp::Fneg | AluOp::Fabs | AluOp::Mov) => !is_needed_alone[reader.index()],
            _ => false,
        };
        for src in &function[reader].srcs {
            is_read[src.value.index()] = true;
            is_needed_alone[src.value.index()] |= !can_fuse;
        }
    }
    // A product that only phis read is not marked as read: it has no sum to go into.
    is_read.into_iter().zip(is_needed_alone).map(|(read, alone)| read && !alone).collect()
}

pub(crate) fn values_in_order(function: &Function) -> Vec<Value> {
    let mut values = Vec::new();
    function.for_each_instr(|value, _| values.push(value));
    values
}
