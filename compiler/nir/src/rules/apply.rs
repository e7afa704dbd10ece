//! Finds the rule that matches an operation, and builds its replacement.

use super::build::{self, Maker};
use super::matcher::Match;
use super::prefilter::Sources;
use super::{Condition, Facts, Parsed, RuleSet};
use crate::{AluOp, BaseType, Builder, CompilerOptions, Function, Src};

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
pub(crate) trait Rewriter: Sized {
    fn options(&self) -> &CompilerOptions;
    fn facts(&self) -> &Facts;

    /// Whether the operation that is being matched has several readers. A pattern whose outermost
    /// opcode is marked `:once` then leaves it alone.
    fn is_root_shared(&self) -> bool {
        false
    }

    /// Whether a rule that matches is to be built. If so, [`leave`](Self::leave) follows.
    fn enter(&mut self, _: &Builder, _: &Parsed) -> bool {
        true
    }

    fn leave(&mut self, _: &Builder, _: &Parsed, _is_built: bool) {}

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
                && self.enter(b, parsed)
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
    let old_firings = b.trace.count_firings();

    // The new code stands for every instruction of the pattern, and is `precise` if any was.
    if !found.covered.is_empty() {
        found.covered.insert(0, root);
        b.set_origins(&found.covered);
    }
    b.exact = found.has_exact;
    b.preserve = found.preserve;
    let variables = found.variables.into_iter().flatten().collect();
    let result = build::replacement(&mut Instructions { rewriter, b }, parsed, variables, bits);
    b.exact = root_is_exact;
    b.preserve = root_preserve;
    b.set_origin(root);

    rewriter.leave(b, parsed, result.is_some());
    if result.is_some() {
        b.trace.remark(root, || format!("rule {}: {}", parsed.name, parsed.text));
        b.trace.note_firing(root, &parsed.name);
    } else {
        b.nodes.truncate(old_length);
        b.trace.truncate_firings(old_firings);
    }
    result
}

/// Makes the instructions of a replacement, by way of a rewriter.
struct Instructions<'a, R> {
    rewriter: &'a mut R,
    b: &'a mut Builder,
}

impl<R: Rewriter> Maker for Instructions<'_, R> {
    type Value = Src;

    fn bits(&self, src: Src) -> u8 {
        self.b.bits(src)
    }

    fn constant(&mut self, value: u64, bits: u8) -> Src {
        self.b.constant(&[value], bits)
    }

    fn operation(&mut self, op: AluOp, srcs: &[Src]) -> Option<Src> {
        self.rewriter.fold_or_make(self.b, op, srcs)
    }
}
