//! Finds the rule that matches an operation, and builds its replacement.

use smallvec::SmallVec;

use super::matcher::Match;
use super::prefilter::Sources;
use super::{Condition, Expr, Facts, Parsed, RuleSet, Term};
use crate::{AluOp, BaseType, Builder, CompilerOptions, Function, Src, Srcs};

/// The result of a scalar operation, if its sources are all constants.
pub fn fold(func: &Function, op: AluOp, srcs: &[Src]) -> Option<u64> {
    let mut values = [0; 4];
    for (value, src) in values.iter_mut().zip(srcs) {
        *value = func.constant(*src)?;
    }
    Some(func.evaluate(op, func.operation_bits(op, srcs), values))
}

fn result_bits(func: &Function, op: AluOp, srcs: &[Src]) -> u8 {
    op.info().output.bits_or(func.operation_bits(op, srcs))
}

/// Whether the result must be zero rather than a denormal.
fn must_flush(func: &Function, op: AluOp, srcs: &[Src]) -> bool {
    op.info().output.base == BaseType::Float
        && func.float_controls.of(result_bits(func, op, srcs)).flushes()
}

/// A pass that applies rules. It decides what becomes of each operation of a replacement.
pub trait Rewriter: Sized {
    fn options(&self) -> &CompilerOptions;
    fn facts(&self) -> &Facts;

    /// Whether the operation that is being matched has several readers. A pattern whose outermost
    /// opcode is marked `:once` then leaves it alone.
    fn is_root_shared(&self) -> bool {
        false
    }

    /// Gives a value for an operation whose sources are not all constant, or `None` to give the
    /// rule up.
    fn make(&mut self, b: &mut Builder, op: AluOp, srcs: &[Src]) -> Option<Src>;

    fn fold_or_make(&mut self, b: &mut Builder, op: AluOp, srcs: &[Src]) -> Option<Src> {
        match fold(&b.func, op, srcs) {
            Some(value) => Some(b.constant(&[value], result_bits(&b.func, op, srcs))),
            None => self.make(b, op, srcs),
        }
    }

    /// Builds the replacement of the first rule that matches the operation and is not given up.
    fn apply(&mut self, b: &mut Builder, rules: &RuleSet, op: AluOp, srcs: &[Src]) -> Option<Src> {
        let mut sources = Sources::new(&b.func, srcs);
        for parsed in rules.rules_for(op) {
            if sources.may_fit(&b.func, &parsed.outline)
                && !(self.is_root_shared() && parsed.pattern.conditions.contains(&Condition::Once))
                && let Some(found) = parsed.matches(b, self.facts(), srcs)
                && !(must_flush(&b.func, op, srcs) && parsed.may_skip_flush())
                && parsed.needs.is_none_or(|op| self.options().has(op))
                && let Some(result) =
                    replace(self, b, parsed, found, result_bits(&b.func, op, srcs))
            {
                return Some(result);
            }
        }
        None
    }
}

/// Builds the replacement for a match. If the rewriter gives it up, none of it is left in the code.
fn replace(
    rewriter: &mut impl Rewriter,
    b: &mut Builder,
    parsed: &Parsed,
    mut found: Match,
    bits: u8,
) -> Option<Src> {
    let root = b.origin();
    let root_is_exact = b.exact;
    let root_preserve = b.preserve;
    let old_length = b.nodes.len();

    // The new code stands for every instruction of the pattern, and is `precise` if any was.
    if !found.covered.is_empty() {
        found.covered.insert(0, root);
        b.set_origins(&found.covered);
    }
    b.exact = found.has_exact;
    b.preserve = found.preserve;
    let variables = found.variables.into_iter().flatten().collect();
    let result = build(rewriter, b, parsed, variables, bits);
    b.exact = root_is_exact;
    b.preserve = root_preserve;
    b.set_origin(root);

    if result.is_some() {
        b.trace.remark(root, || format!("rule {}: {}", parsed.rule.name, parsed.rule.text));
    } else {
        b.nodes.truncate(old_length);
    }
    result
}

/// The value of each name in a rule: the pattern's variables, then the named parts built so far.
pub(super) type Named = SmallVec<[Src; 8]>;

pub(super) fn build(
    rewriter: &mut impl Rewriter,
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

/// `bits` is the size that the expression gets if nothing in it says.
pub(super) fn build_expr(
    rewriter: &mut impl Rewriter,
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
                srcs.push(build_expr(rewriter, b, arg, named, input.bits_or(unsized_bits))?);
            }
            rewriter.fold_or_make(b, *op, &srcs)
        }
    }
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

/// The size that an operation's unsized arguments share, if one of them fixes it.
fn size_of_unsized(func: &Function, op: AluOp, args: &[Expr], named: &[Src]) -> Option<u8> {
    let mut unsized_args = args.iter().zip(op.info().inputs).filter(|(_, input)| input.bits == 0);
    unsized_args.find_map(|(arg, _)| size_of(func, arg, named))
}
