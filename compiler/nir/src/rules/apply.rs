//! Builds a rule's replacement.

use smallvec::SmallVec;

use super::outline::Sources;
use super::{Expr, Facts, Parsed, RuleSet, Term};
use crate::{AluOp, Builder, CompilerOptions, Function, Src, Srcs, eval};

/// The result of a scalar operation whose sources are all constants, and its size.
pub fn fold(func: &Function, op: AluOp, srcs: &[Src]) -> Option<(u64, u8)> {
    let mut values = [0; 4];
    for (value, src) in values.iter_mut().zip(srcs) {
        *value = func.constant(*src)?;
    }
    let (bits, output) = (func.bits(srcs[op.sizing_input()]), op.info().output.bits);
    Some((eval::alu(op, bits, values), if output == 0 { bits } else { output }))
}

/// A pass that applies rules. It decides what becomes of each operation of a replacement.
pub trait Rewriter {
    fn options(&self) -> &CompilerOptions;
    fn facts(&self) -> &Facts;

    /// Gives a value for an operation whose sources are not all constant, or `None` to give the rule up.
    fn make(&mut self, b: &mut Builder, op: AluOp, srcs: &[Src]) -> Option<Src>;

    fn fold_or_make(&mut self, b: &mut Builder, op: AluOp, srcs: &[Src]) -> Option<Src> {
        match fold(&b.func, op, srcs) {
            Some((value, bits)) => Some(b.constant(&[value], bits)),
            None => self.make(b, op, srcs),
        }
    }

    /// Builds the replacement of the first rule that matches the operation.
    fn apply(&mut self, b: &mut Builder, rules: &RuleSet, op: AluOp, srcs: &[Src]) -> Option<Src> {
        let mut sources = Sources::new(&b.func, srcs);
        for parsed in &rules.0[op as usize] {
            if !sources.may_fit(&b.func, &parsed.outline) {
                continue;
            }
            let Some(mut found) = parsed.matches(&b.func, self.facts(), srcs, b.exact) else {
                continue;
            };
            if parsed.needs.is_some_and(|op| !self.options().has(op)) {
                continue;
            }
            let (root, exact, mark) = (b.origin(), b.exact, b.nodes.len());
            if !found.covered.is_empty() {
                found.covered.insert(0, root);
                b.set_origins(&found.covered);
            }
            b.exact = found.has_exact;
            let mut variables = Named::new();
            found.variables.iter().flatten().for_each(|src| variables.push(*src));
            let result = build(self, b, parsed, variables, result_bits(&b.func, op, srcs));
            b.exact = exact;
            b.set_origin(root);
            if result.is_some() {
                b.trace.remark(root, || format!("rule {}: {}", parsed.rule.name, parsed.rule.text));
                return result;
            }
            b.nodes.truncate(mark);
        }
        None
    }
}

fn result_bits(func: &Function, op: AluOp, srcs: &[Src]) -> u8 {
    Some(op.info().output.bits)
        .filter(|bits| *bits != 0)
        .unwrap_or_else(|| func.bits(srcs[op.sizing_input()]))
}

pub(super) type Named = SmallVec<[Src; 8]>;

pub(super) fn build<R: Rewriter + ?Sized>(
    rewriter: &mut R,
    b: &mut Builder,
    parsed: &Parsed,
    mut named: Named,
    bits: u8,
) -> Option<Src> {
    debug_assert_eq!(named.len(), parsed.variables);
    for expr in &parsed.replacement {
        let value = build_expr(rewriter, b, expr, &named, bits)?;
        named.push(value);
    }
    named.pop()
}

/// The size of an expression, if something in it fixes that.
fn size_of(func: &Function, expr: &Expr, named: &[Src]) -> Option<u8> {
    match &expr.term {
        Term::Variable { index, .. } => Some(func.bits(named[*index])),
        Term::Op(op, _) if op.info().output.bits != 0 => Some(op.info().output.bits),
        Term::Op(op, args) => size_of_unsized(func, *op, args, named),
        Term::Integer(_) | Term::Float(_) => expr.bits,
    }
}

fn size_of_unsized(func: &Function, op: AluOp, args: &[Expr], named: &[Src]) -> Option<u8> {
    args.iter()
        .zip(op.info().inputs)
        .filter(|(_, input)| input.bits == 0)
        .find_map(|(arg, _)| size_of(func, arg, named))
}

/// `bits` is the size that the expression gets if nothing in it says.
pub(super) fn build_expr<R: Rewriter + ?Sized>(
    rewriter: &mut R,
    b: &mut Builder,
    expr: &Expr,
    named: &[Src],
    bits: u8,
) -> Option<Src> {
    match &expr.term {
        Term::Variable { index, .. } => Some(named[*index]),
        Term::Integer(value) => Some(b.int(*value, expr.bits.unwrap_or(bits))),
        Term::Float(value) => Some(b.float(*value, expr.bits.unwrap_or(bits))),
        Term::Op(op, args) => {
            let unsized_bits = size_of_unsized(&b.func, *op, args, named).unwrap_or(bits);
            let mut srcs = Srcs::new();
            for (arg, input) in args.iter().zip(op.info().inputs) {
                srcs.push(build_expr(
                    rewriter,
                    b,
                    arg,
                    named,
                    if input.bits == 0 { unsized_bits } else { input.bits },
                )?);
            }
            rewriter.fold_or_make(b, *op, &srcs)
        }
    }
}
