//! The ways in which the interpreter can be asked to depart from a plain run, for comparing two forms of a shader.

use nir::{AluOp, BaseType, Dim, Function, Instr, Op, Shader, TexOp, TexSrc, Value};

/// How to run. The default is a plain run.
#[derive(Clone, Copy, Default)]
pub struct Manner<'a> {
    pub doubt: Option<Doubt>,
    /// Rounds the product of an `ffma` that is not `precise`, as chips with an unfused multiply-add do.
    pub splits_ffma: bool,
    /// Interpolates inputs with fused multiply-adds.
    pub fuses_interpolation: bool,
    /// Stages as they were before the last pass. Where the pass only rounds differently, their values are taken.
    pub follows: &'a [&'a Shader],
}

/// A run that takes liberties, to find the results that can't be relied on: those that differ from a plain run's.
#[derive(Clone, Copy, Debug)]
pub struct Doubt {
    pub liberties: Liberties,
    /// Seed 0 moves every result up and seed 1 down. The others go either way.
    pub seed: u32,
}

/// Each takes those before it too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Liberties {
    /// What the source language leaves open is undefined. Nothing is rounded differently.
    Undefined,
    /// What a chip works out in its own way is moved a little: interpolation, some lookups, products that may be fused.
    /// NaNs, infinities and denormals are undefined.
    Hardware,
    /// Every float that is not exact is moved by a few units in the last place.
    Rounding,
}

/// Whether the instruction is a lookup or a sum over lanes whose lowered form may round differently.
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

/// For each value, whether [`Liberties::Hardware`] moves it.
pub(crate) fn left_to_hardware(function: &Function) -> Vec<bool> {
    let is_unfusable = unfusable_values(function);
    let is_left = |(instr, is_unfusable): (&Instr, bool)| match instr.alu() {
        // Chips mix 16 and 32 bits within one instruction.
        Some(_) if instr.shape.bits == 16 => true,
        Some(AluOp::Fmul | AluOp::Fmulz) => !instr.exact && !is_unfusable,
        Some(AluOp::Ffma) => instr.exact,
        _ => is_approximate(instr),
    };
    function.instrs.iter().zip(is_unfusable).map(is_left).collect()
}

/// For each value, whether anything but a sum reads it. A back end fuses only the products that nothing else needs.
fn unfusable_values(function: &Function) -> Vec<bool> {
    let mut is_unfusable = vec![false; function.instrs.len()];
    let mut readers: Vec<Value> = Vec::new();
    function.for_each_instr(|value, _| readers.push(value));
    for reader in readers.into_iter().rev() {
        let can_fuse = match function[reader].alu() {
            Some(AluOp::Fadd | AluOp::Fsub) => true,
            Some(AluOp::Fneg | AluOp::Fabs | AluOp::Mov) => !is_unfusable[reader.index()],
            _ => false,
        };
        for src in &function[reader].srcs {
            is_unfusable[src.value.index()] |= !can_fuse;
        }
    }
    // A product that only phis read has no sum to go into.
    let mut is_read = vec![false; function.instrs.len()];
    function.for_each_instr(|_, instr| {
        for src in &instr.srcs {
            is_read[src.value.index()] = true;
        }
    });
    is_unfusable
        .into_iter()
        .zip(is_read)
        .map(|(is_unfusable, is_read)| is_unfusable || !is_read)
        .collect()
}
