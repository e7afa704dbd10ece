//! Walks one side of a rule from its leaves up, and gives each literal its size.
//!
//! What comes of the walk is up to a [`Maker`]: instructions, for the optimiser; sizes alone, to see
//! that a rule is well formed; or numbers, to see that it is true. So a rule is checked just as it
//! is built.

use smallvec::SmallVec;

use super::{Expr, Parsed, Term};
use crate::{AluOp, eval};

pub(super) trait Maker {
    type Value: Copy;

    fn bits(&self, value: Self::Value) -> u8;
    fn constant(&mut self, value: u64, bits: u8) -> Self::Value;
    /// `None` ends the walk, here and below.
    fn operation(&mut self, op: AluOp, srcs: &[Self::Value]) -> Option<Self::Value>;

    /// Has the last word on the value of each expression.
    fn finish(&mut self, _: &Expr, value: Self::Value) -> Option<Self::Value> {
        Some(value)
    }
}

/// The value of each name in a rule: the pattern's variables, then the named parts built so far.
pub(super) type Named<T> = SmallVec<[T; 8]>;

/// `bits` is the size of what is replaced.
pub(super) fn replacement<M: Maker>(
    maker: &mut M,
    parsed: &Parsed,
    mut named: Named<M::Value>,
    bits: u8,
) -> Option<M::Value> {
    debug_assert_eq!(named.len(), parsed.variables.len());
    for part in &parsed.replacement {
        let value = expr(maker, part, &named, bits)?;
        named.push(value);
    }
    named.pop()
}

/// `bits` is the size that the expression gets if nothing in it says.
pub(super) fn expr<M: Maker>(
    maker: &mut M,
    this: &Expr,
    named: &[M::Value],
    bits: u8,
) -> Option<M::Value> {
    let bits = this.bits.unwrap_or(bits);
    let fits = |maker: &M, value| this.bits.is_none_or(|bits| bits == maker.bits(value));
    let value = match &this.term {
        Term::Variable { index, .. } => Some(named[*index]).filter(|&it| fits(maker, it))?,
        Term::Integer(value) => maker.constant(*value as u64 & eval::mask(bits), bits),
        Term::Float(value) => maker.constant(eval::from_float(*value, bits), bits),
        Term::Op(op, args) => {
            // That a comparison gives one bit says nothing of what it compares.
            let usual =
                if op.is_comparison() && this.bits.is_none() && bits == 1 { 32 } else { bits };
            let unsized_bits = size_of_unsized(maker, *op, args, named).unwrap_or(usual);
            let mut srcs = SmallVec::<[M::Value; 4]>::new();
            for (arg, input) in args.iter().zip(op.info().inputs) {
                srcs.push(expr(maker, arg, named, input.bits_or(unsized_bits))?);
            }
            if !fits(maker, srcs[op.sizing_input()]) {
                return None;
            }
            maker.operation(*op, &srcs)?
        }
    };
    maker.finish(this, value)
}

/// The size of an expression, if something in it fixes that.
fn size_of<M: Maker>(maker: &M, expr: &Expr, named: &[M::Value]) -> Option<u8> {
    match &expr.term {
        Term::Variable { index, .. } => Some(maker.bits(named[*index])),
        Term::Op(op, _) if op.info().output.bits != 0 => Some(op.info().output.bits),
        Term::Op(op, args) => expr.bits.or_else(|| size_of_unsized(maker, *op, args, named)),
        Term::Integer(_) | Term::Float(_) => expr.bits,
    }
}

/// The size that an operation's unsized arguments share, if one of them fixes it.
fn size_of_unsized<M: Maker>(
    maker: &M,
    op: AluOp,
    args: &[Expr],
    named: &[M::Value],
) -> Option<u8> {
    let mut unsized_args = args.iter().zip(op.info().inputs).filter(|(_, input)| input.bits == 0);
    unsized_args.find_map(|(arg, _)| size_of(maker, arg, named))
}
