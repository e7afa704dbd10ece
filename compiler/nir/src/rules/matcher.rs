//! Matches a rule's pattern against an operation.
//!
//! The sources of a commutative opcode can match either way round. Each attempt fixes an order for
//! every such opcode in the pattern, and the attempts count through all the combinations.

use smallvec::SmallVec;

use super::{Expr, Facts, Parsed, Term};
use crate::{Builder, Function, InstrId, Op, Preserve, Src, eval};

pub(super) const MAX_VARIABLES: usize = 9;

#[derive(Default)]
pub struct Match {
    /// What each variable of the pattern stands for.
    pub variables: [Option<Src>; MAX_VARIABLES],
    /// The instructions below the root that the pattern covers.
    pub covered: SmallVec<[InstrId; 4]>,
    /// The root or one of those is `precise`.
    pub has_exact: bool,
    /// What any of them must preserve.
    pub preserve: Preserve,
    /// A bit for each commutative opcode met, which says whether to swap its sources.
    swaps: u32,
    commutative_met: u32,
}

impl Parsed<'_> {
    /// `srcs` are those of an operation with the pattern's opcode, whose marks the builder has.
    pub(super) fn matches(&self, b: &Builder, facts: &Facts, srcs: &[Src]) -> Option<Match> {
        let func = &b.func;
        if !self.may_match_sources(func, srcs) {
            return None;
        }
        // Only the opcodes that some attempt has got as far as are worth swapping.
        let mut most_met = 0;
        let mut swaps = 0;
        while swaps < 1 << most_met {
            let mut attempt =
                Match { swaps, has_exact: b.exact, preserve: b.preserve, ..Match::default() };
            if attempt.operation(func, facts, &self.pattern, srcs)
                && self.precision.suits(attempt.has_exact, attempt.preserve)
                && self.applies_at_sizes(func, &attempt, srcs)
            {
                return Some(attempt);
            }
            most_met = most_met.max(attempt.commutative_met);
            swaps += 1;
        }
        None
    }

    fn applies_at_sizes(&self, func: &Function, found: &Match, srcs: &[Src]) -> bool {
        let (Some(sizings), Term::Op(op, _)) = (&self.only_at, &self.pattern.term) else {
            return true;
        };
        let result = op.info().output.bits_or(func.operation_bits(*op, srcs));
        let sizes = || found.variables.iter().flatten().map(|&src| func.bits(src));
        sizings.iter().any(|it| it.result == result && sizes().eq(it.variables.iter().copied()))
    }

    /// A quick look at the first level, before any attempt is set up.
    fn may_match_sources(&self, func: &Function, srcs: &[Src]) -> bool {
        let Term::Op(op, args) = &self.pattern.term else { return false };
        let in_order = args.iter().zip(srcs).all(|(arg, src)| may_match(func, arg, *src));
        in_order
            || (op.is_commutative()
                && may_match(func, &args[0], srcs[1])
                && may_match(func, &args[1], srcs[0]))
    }
}

impl Match {
    /// Matches the arguments of `expr` against the sources of an operation with the same opcode.
    fn operation(&mut self, func: &Function, facts: &Facts, expr: &Expr, srcs: &[Src]) -> bool {
        let Term::Op(op, args) = &expr.term else { return false };
        let mut is_swapped = false;
        if op.is_commutative() {
            is_swapped = self.swaps >> self.commutative_met & 1 != 0;
            self.commutative_met += 1;
        }
        if expr.bits.is_some_and(|bits| bits != func.operation_bits(*op, srcs)) {
            return false;
        }
        for (position, arg) in args.iter().enumerate() {
            let src = if is_swapped && position < 2 { srcs[1 - position] } else { srcs[position] };
            if !self.value(func, facts, arg, src) {
                return false;
            }
        }
        true
    }

    fn value(&mut self, func: &Function, facts: &Facts, expr: &Expr, src: Src) -> bool {
        if !may_match(func, expr, src) {
            return false;
        }
        let instr = &func[src.value];
        let fits = match expr.term {
            Term::Integer(_) | Term::Float(_) => true,
            Term::Variable { index, .. } => {
                // The first place where a variable stands binds it, and the others must agree.
                let bound = *self.variables[index].get_or_insert(src);
                is_same_value(func, bound, src)
                    && expr.bits.is_none_or(|bits| bits == instr.shape.bits)
            }
            Term::Op(..) => {
                self.covered.push(instr.id);
                self.has_exact |= instr.exact;
                self.preserve |= instr.preserve;
                instr.shape.components == 1 && self.operation(func, facts, expr, &instr.srcs)
            }
        };
        // Conditions come last, since some of them run an analysis.
        fits && expr.conditions.iter().all(|condition| facts.holds(func, *condition, src))
    }
}

fn is_same_value(func: &Function, a: Src, b: Src) -> bool {
    let is_same_constant =
        |constant| func.constant(a) == Some(constant) && func.bits(a) == func.bits(b);
    a == b || func.constant(b).is_some_and(is_same_constant)
}

/// Whether a source could match, going by its opcode, or by its value if the pattern gives one.
#[inline(always)]
fn may_match(func: &Function, expr: &Expr, src: Src) -> bool {
    let instr = &func[src.value];
    match (&expr.term, &instr.op) {
        (Term::Variable { constant: false, .. }, _) | (Term::Variable { .. }, Op::Const(_)) => true,
        (Term::Op(expected, _), Op::Alu(op)) => op == expected,
        (Term::Integer(_) | Term::Float(_), Op::Const(own)) => {
            is_literal(&expr.term, own[usize::from(src.swizzle[0])], instr.shape.bits)
        }
        _ => false,
    }
}

fn is_literal(literal: &Term, value: u64, bits: u8) -> bool {
    match *literal {
        Term::Integer(expected) => value == expected as u64 & eval::mask(bits),
        Term::Float(expected) => bits >= 16 && eval::to_double(value, bits) == f64::from(expected),
        Term::Variable { .. } | Term::Op(..) => false,
    }
}
