//! Matches a rule's pattern against an operation.

use smallvec::SmallVec;

use super::{Condition, Expr, Parsed, Precision, Term};
use crate::analysis::range;
use crate::{AluOp, Function, InstrId, Op, Src, Value, eval};

const MAX_VARIABLES: usize = 6;

/// What conditions need to know about the shader as it was when the pass began.
#[derive(Default)]
pub struct Facts {
    uses: Vec<u32>,
    unfusable: Vec<bool>,
    workgroup_size: Option<[u32; 3]>,
}

impl Facts {
    pub fn new(shader: &crate::Shader) -> Facts {
        Facts { uses: shader.main().use_counts(), unfusable: Vec::new(), workgroup_size: shader.info.workgroup_size }
    }

    /// Also finds the values that something other than an addition reads.
    pub fn with_fusion(mut self, func: &Function) -> Facts {
        let mut readers = Vec::new();
        func.for_each_instr(|value, _| readers.push(value));
        self.unfusable = vec![false; func.instrs.len()];
        func.body.for_each_control_src(&mut |src| self.unfusable[src.value.index()] = true);
        for reader in readers.into_iter().rev() {
            let can_fuse = match func[reader].alu() {
                Some(AluOp::Fadd) => !func[reader].exact,
                Some(AluOp::Fneg | AluOp::Fabs) => !self.unfusable[reader.index()],
                _ => false,
            };
            func[reader].srcs.iter().for_each(|src| self.unfusable[src.value.index()] |= !can_fuse);
        }
        self
    }

    /// `new` takes over the readers of `old`.
    pub fn replace(&mut self, old: Value, new: Value) {
        self.uses.resize(self.uses.len().max(new.index() + 1), 0);
        self.uses[new.index()] += self.uses[old.index()];
    }

    pub(super) fn holds(&self, func: &Function, condition: Condition, src: Src) -> bool {
        let signed = || func.constant(src).map(|value| eval::to_signed(value, func.bits(src)));
        let is_pow2 = |value: i64| value > 0 && value.count_ones() == 1;
        let bound = || range::upper_bound(func, self.workgroup_size, src);
        match condition {
            Condition::Once => self.uses.get(src.value.index()).is_none_or(|uses| *uses <= 1),
            Condition::Fusable => self.unfusable.get(src.value.index()) == Some(&false),
            Condition::Varying => func.constant(src).is_none(),
            Condition::Pow2 => signed().is_some_and(is_pow2),
            Condition::NegPow2 => signed().and_then(i64::checked_neg).is_some_and(is_pow2),
            Condition::Below32 => bound() < 32,
            Condition::U24 => bound() < 1 << 24,
            Condition::U31 => bound() <= eval::mask(func.bits(src)) >> 1,
            Condition::NonNegative => range::of_float(func, src).low >= 0.0,
            Condition::AtMostOne => range::of_float(func, src).high <= 1.0,
            Condition::Unit => range::of_float(func, src).is_within(0.0, 1.0),
            Condition::Whole => range::of_float(func, src).whole,
        }
    }
}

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

/// A set of opcodes, in which constants count as one more. Opcodes that share a bit only cost a closer look.
pub type Kinds = u128;

const CONSTANT: Kinds = 1 << 127;

fn kind_of(op: AluOp) -> Kinds {
    1 << (op as u32 % 127)
}

pub(super) fn kinds_in_pattern(pattern: &Expr) -> Kinds {
    let Term::Op(_, args) = &pattern.term else { return 0 };
    args.iter().fold(0, |kinds, arg| match arg.term {
        Term::Op(op, _) => kinds | kind_of(op),
        Term::Variable { constant: false, .. } => kinds,
        _ => kinds | CONSTANT,
    })
}

pub(super) fn kinds_of(func: &Function, srcs: &[Src]) -> Kinds {
    srcs.iter().fold(0, |kinds, src| match func[src.value].op {
        Op::Alu(op) => kinds | kind_of(op),
        Op::Const(_) => kinds | CONSTANT,
        _ => kinds,
    })
}

/// Whether a source could match, going by its opcode alone.
#[inline]
fn may_match(func: &Function, expr: &Expr, src: Src) -> bool {
    match (&expr.term, &func[src.value].op) {
        (Term::Variable { constant: false, .. }, _) => true,
        (Term::Op(expected, _), op) => matches!(op, Op::Alu(op) if op == expected),
        (_, op) => matches!(op, Op::Const(_)),
    }
}

impl Parsed {
    pub(super) fn matches(&self, func: &Function, facts: &Facts, srcs: &[Src], exact: bool) -> Option<Match> {
        let Term::Op(op, args) = &self.pattern.term else { return None };
        let in_order = args.iter().zip(srcs).all(|(arg, src)| may_match(func, arg, *src));
        let swapped =
            || op.is_commutative() && may_match(func, &args[0], srcs[1]) && may_match(func, &args[1], srcs[0]);
        if !in_order && !swapped() {
            return None;
        }
        let (mut swaps, mut most_met) = (0, 0);
        while swaps < 1 << most_met {
            let mut attempt = Match { swaps, has_exact: exact, ..Match::default() };
            let is_allowed = |found: &Match| !found.has_exact || self.rule.precision != Precision::Inexact;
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
        let src_for = |position: usize| srcs[if swap && position < 2 { 1 - position } else { position }];
        expr.bits.is_none_or(|bits| bits == func.bits(srcs[op.sizing_input()]))
            && args.iter().enumerate().all(|(position, arg)| self.value(func, facts, arg, src_for(position)))
    }

    fn value(&mut self, func: &Function, facts: &Facts, expr: &Expr, src: Src) -> bool {
        let instr = &func[src.value];
        let (bits, constant) = (instr.shape.bits, || func.constant(src));
        let fits = may_match(func, expr, src)
            && match expr.term {
                Term::Integer(expected) => constant() == Some(expected as u64 & eval::mask(bits)),
                Term::Float(expected) => {
                    matches!(bits, 16 | 32) && constant().is_some_and(|own| eval::to_float(own, bits) == expected)
                }
                Term::Variable { index, .. } => {
                    let bound = *self.variables[index].get_or_insert(src);
                    let is_same = bound == src
                        || (constant().is_some() && func.constant(bound) == constant() && func.bits(bound) == bits);
                    is_same && expr.bits.is_none_or(|expected| expected == bits)
                }
                Term::Op(..) => {
                    self.covered.push(instr.id);
                    self.has_exact |= instr.exact;
                    instr.shape.components == 1 && self.operation(func, facts, expr, &instr.srcs)
                }
            };
        fits && expr.condition.is_none_or(|condition| facts.holds(func, condition, src))
    }
}
