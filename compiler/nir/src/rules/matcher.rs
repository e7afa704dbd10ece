//! Matches a rule's pattern against an operation.

use smallvec::SmallVec;

use super::{Expr, Facts, Parsed, Term};
use crate::{Function, InstrId, Op, Src, eval};

const MAX_VARIABLES: usize = 6;

#[derive(Default)]
pub struct Match {
    pub variables: [Option<Src>; MAX_VARIABLES],
    /// The instructions below the root that the pattern covers.
    pub covered: SmallVec<[InstrId; 4]>,
    pub has_exact: bool,
    /// A bit for each commutative opcode met, which says whether to swap its sources.
    swaps: u32,
    commutative_met: u32,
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
        Term::Float(expected) => matches!(bits, 16 | 32) && eval::to_float(value, bits) == expected,
        Term::Variable { .. } | Term::Op(..) => false,
    }
}

impl Parsed {
    pub(super) fn matches(
        &self,
        func: &Function,
        facts: &Facts,
        srcs: &[Src],
        exact: bool,
    ) -> Option<Match> {
        let Term::Op(op, args) = &self.pattern.term else { return None };
        let in_order = args.iter().zip(srcs).all(|(arg, src)| may_match(func, arg, *src));
        let swapped = || {
            op.is_commutative()
                && may_match(func, &args[0], srcs[1])
                && may_match(func, &args[1], srcs[0])
        };
        if !in_order && !swapped() {
            return None;
        }
        let (mut swaps, mut most_met) = (0, 0);
        while swaps < 1 << most_met {
            let mut attempt = Match { swaps, has_exact: exact, ..Match::default() };
            let is_allowed =
                |found: &Match| !found.has_exact || self.rule.precision.suits_exact_code();
            if attempt.operation(func, facts, &self.pattern, srcs) && is_allowed(&attempt) {
                return Some(attempt);
            }
            (swaps, most_met) = (swaps + 1, most_met.max(attempt.commutative_met));
        }
        None
    }
}

impl Match {
    fn operation(&mut self, func: &Function, facts: &Facts, expr: &Expr, srcs: &[Src]) -> bool {
        let Term::Op(op, args) = &expr.term else { return false };
        let swap = op.is_commutative() && self.swaps >> self.commutative_met & 1 != 0;
        self.commutative_met += u32::from(op.is_commutative());
        let src_for =
            |position: usize| srcs[if swap && position < 2 { 1 - position } else { position }];
        expr.bits.is_none_or(|bits| bits == func.bits(srcs[op.sizing_input()]))
            && args
                .iter()
                .enumerate()
                .all(|(position, arg)| self.value(func, facts, arg, src_for(position)))
    }

    fn value(&mut self, func: &Function, facts: &Facts, expr: &Expr, src: Src) -> bool {
        let instr = &func[src.value];
        let (bits, constant) = (instr.shape.bits, || func.constant(src));
        let fits = may_match(func, expr, src)
            && match expr.term {
                Term::Integer(_) | Term::Float(_) => true,
                Term::Variable { index, .. } => {
                    let bound = *self.variables[index].get_or_insert(src);
                    let is_same = bound == src
                        || (constant().is_some()
                            && func.constant(bound) == constant()
                            && func.bits(bound) == bits);
                    is_same && expr.bits.is_none_or(|expected| expected == bits)
                }
                Term::Op(..) => {
                    self.covered.push(instr.id);
                    self.has_exact |= instr.exact;
                    instr.shape.components == 1 && self.operation(func, facts, expr, &instr.srcs)
                }
            };
        fits && expr.conditions.iter().all(|condition| facts.holds(func, *condition, src))
    }
}
