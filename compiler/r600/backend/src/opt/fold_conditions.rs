//! Folds a comparison into the instruction that tests its result.
//!
//! Branches, kills and selects can all compare for themselves, which saves a group each time.

use core_listing::{InstrId, Trace};
use core_session::PassInfo;
use r600_isa::AluOp::{self, *};
use smallvec::{SmallVec, smallvec};

use crate::ir::{Instr, Op, Program, Src};

pub static PASS: PassInfo = core_session::pass!(
    optional "fold_conditions",
    "Folds comparisons into the predicates, kills and selects that test them."
);

/// The forms of one comparison.
struct Forms {
    /// Gives all ones or zero.
    boolean: AluOp,
    predicate: AluOp,
    kill: AluOp,
    /// Gives 1.0 or 0.0.
    float: Option<AluOp>,
    /// Selects by a comparison with zero.
    select: Option<AluOp>,
    /// The comparison that is true when this one is false, and whether it swaps the sources.
    /// Ordering floats has none, because both orders are false for a NaN.
    opposite: Option<(AluOp, bool)>,
}

const fn forms(
    ops: [AluOp; 3],
    float: Option<AluOp>,
    select: Option<AluOp>,
    opposite: Option<(AluOp, bool)>,
) -> Forms {
    Forms { boolean: ops[0], predicate: ops[1], kill: ops[2], float, select, opposite }
}

const FORMS: [Forms; 10] = [
    forms([SeteDx10, PredSete, Kille], Some(Sete), Some(Cnde), Some((SetneDx10, false))),
    forms([SetneDx10, PredSetne, Killne], Some(Setne), None, Some((SeteDx10, false))),
    forms([SetgtDx10, PredSetgt, Killgt], Some(Setgt), Some(Cndgt), None),
    forms([SetgeDx10, PredSetge, Killge], Some(Setge), Some(Cndge), None),
    forms([SeteInt, PredSeteInt, KilleInt], None, Some(CndeInt), Some((SetneInt, false))),
    forms([SetneInt, PredSetneInt, KillneInt], None, None, Some((SeteInt, false))),
    forms([SetgtInt, PredSetgtInt, KillgtInt], None, Some(CndgtInt), Some((SetgeInt, true))),
    forms([SetgeInt, PredSetgeInt, KillgeInt], None, Some(CndgeInt), Some((SetgtInt, true))),
    forms([SetgtUint, PredSetgtUint, KillgtUint], None, None, Some((SetgeUint, true))),
    forms([SetgeUint, PredSetgeUint, KillgeUint], None, None, Some((SetgtUint, true))),
];

#[derive(Clone, Copy)]
struct Comparison {
    id: InstrId,
    forms: &'static Forms,
    srcs: [Src; 2],
}

type Rewrite = (AluOp, SmallVec<[Src; 4]>);

fn forms_of(op: AluOp) -> Option<&'static Forms> {
    FORMS.iter().find(|forms| forms.boolean == op)
}

impl Comparison {
    fn opposite(self) -> Option<Comparison> {
        let ((op, swaps), [a, b]) = (self.forms.opposite?, self.srcs);
        Some(Comparison { forms: forms_of(op)?, srcs: if swaps { [b, a] } else { [a, b] }, ..self })
    }

    fn as_op(self, op: AluOp) -> Rewrite {
        (op, SmallVec::from_slice(&self.srcs))
    }

    fn select(self, if_true: Src, if_false: Src) -> Option<Rewrite> {
        if let Some(float) =
            self.forms.float.filter(|_| (if_true, if_false) == (Src::ONE, Src::ZERO))
        {
            return Some(self.as_op(float));
        }
        let op = self.forms.select?;
        let tested = match self.srcs {
            [value, Src::ZERO] => value,
            [Src::ZERO, value] if op.takes_floats() => value.negated(),
            [Src::ZERO, value] if op == CndeInt => value,
            _ => return None,
        };
        Some((op, smallvec![tested, if_true, if_false]))
    }

    /// What `instr`, whose first source is this comparison's result, can become.
    fn fold_into(self, instr: &Instr) -> Option<Rewrite> {
        let select = |yes, no| self.select(yes, no).or_else(|| self.opposite()?.select(no, yes));
        match (instr.alu()?, &instr.srcs[1..]) {
            (PredSetneInt, [Src::ZERO]) => Some(self.as_op(self.forms.predicate)),
            (PredSeteInt, [Src::ZERO]) => self.opposite().map(|it| it.as_op(it.forms.predicate)),
            (KillneInt, [Src::ZERO]) => Some(self.as_op(self.forms.kill)),
            (KilleInt, [Src::ZERO]) => self.opposite().map(|it| it.as_op(it.forms.kill)),
            (NotInt, []) => self.opposite().map(|it| it.as_op(it.forms.boolean)),
            (AndInt, &[mask]) => select(mask, Src::ZERO),
            (CndeInt, &[if_false, if_true]) => select(if_true, if_false),
            _ => None,
        }
    }
}

pub fn run(program: &mut Program, trace: &Trace) -> bool {
    let single = program.single_assignments();
    let mut comparisons: Vec<Option<Comparison>> = vec![None; single.len()];
    let mut changed = false;
    for instr in program.instrs_mut() {
        if let Some(comparison) =
            instr.srcs.first().and_then(|src| comparisons[src.plain_reg()?.index()])
            && let Some((op, srcs)) = comparison.fold_into(instr)
        {
            let mut folded = Instr { op: Op::Alu(op), srcs, ..instr.clone() };
            if folded.srcs.iter().enumerate().all(|(position, &src)| folded.accepts(position, src))
            {
                folded.id = trace.derive_from(&[instr.id, comparison.id]);
                trace.remark(folded.id, || format!("{} does the comparison itself", op.name()));
                (*instr, changed) = (folded, true);
            }
        }
        if let Some(forms) = instr.alu().and_then(forms_of)
            && let Some(dst) = instr.dst()
            && instr.read().chain([dst]).all(|reg| single[reg.index()])
        {
            comparisons[dst.index()] =
                Some(Comparison { id: instr.id, forms, srcs: [instr.srcs[0], instr.srcs[1]] });
        }
    }
    changed
}
