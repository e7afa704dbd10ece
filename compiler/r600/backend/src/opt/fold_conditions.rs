//! Folds a comparison into the instruction that tests its result.
//!
//! NIR computes a boolean and then tests it against zero. But branches, kills and selects can all
//! compare for themselves, which saves a group each time. The comparison is left for dead code
//! elimination.
//!
//! ```example fold_conditions
//! SETGT_DX10 S3 : S2.y S1.x
//! KILLNE_INT : S3 I[0]  // discards if S3 is not zero
//! =>
//! SETGT_DX10 S3 : S2.y S1.x
//! KILLGT : S2.y S1.x
//! ```

use core_listing::{InstrId, Trace};
use core_session::PassInfo;
use r600_isa::AluOp::{self, *};
use smallvec::{SmallVec, smallvec};

use self::Opposite::{SameOrder, Swapped};
use crate::ir::{Instr, Op, Program, Src};
use crate::properties::AS_SELECTED;

pub static PASS: PassInfo = core_session::pass!(
    optional "fold_conditions",
    "Folds comparisons into the predicates, kills and selects that test them."
)
.needs(&[AS_SELECTED]);

pub fn run(program: &mut Program, trace: &Trace) -> bool {
    let is_single = program.single_assignments();
    let mut comparison_in = program.regs.new_map::<Option<Comparison>>();
    let mut changed = false;
    for instr in program.instrs_mut() {
        if let Some(tested) = instr.srcs.first().and_then(|src| src.plain_reg())
            && let Some(comparison) = comparison_in[tested]
            && let Some((op, srcs)) = comparison.fold_into(instr)
        {
            let mut folded = Instr { op: Op::Alu(op), srcs, ..instr.clone() };
            if folded.accepts_its_sources() {
                folded.id = trace.derive_from(&[instr.id, comparison.id]);
                trace.remark(folded.id, || format!("{} does the comparison itself", op.name()));
                *instr = folded;
                changed = true;
            }
        }
        // The comparison will be made again later, so its sources must not change meanwhile.
        if let Some(forms) = instr.alu().and_then(forms_of)
            && let Some(dst) = instr.dst()
            && is_single[dst]
            && instr.read().all(|reg| is_single[reg])
        {
            let srcs = [instr.srcs[0], instr.srcs[1]];
            comparison_in[dst] = Some(Comparison { id: instr.id, forms, srcs });
        }
    }
    changed
}

/// The opcodes that make one comparison.
struct Forms {
    /// Gives all ones or zero.
    boolean: AluOp,
    predicate: AluOp,
    kill: AluOp,
    /// Gives 1.0 or 0.0.
    float: Option<AluOp>,
    /// Selects by a comparison with zero.
    select: Option<AluOp>,
    /// Ordering floats has none, because both orders are false for a NaN.
    opposite: Option<Opposite>,
}

/// The comparison that is true when another is false.
#[derive(Clone, Copy)]
enum Opposite {
    SameOrder(AluOp),
    /// The hardware has no "less", so the opposite of `a > b` is `b >= a`.
    Swapped(AluOp),
}

const fn forms(
    [boolean, predicate, kill]: [AluOp; 3],
    float: Option<AluOp>,
    select: Option<AluOp>,
    opposite: Option<Opposite>,
) -> Forms {
    Forms { boolean, predicate, kill, float, select, opposite }
}

const FORMS: [Forms; 10] = [
    forms([SeteDx10, PredSete, Kille], Some(Sete), Some(Cnde), Some(SameOrder(SetneDx10))),
    forms([SetneDx10, PredSetne, Killne], Some(Setne), None, Some(SameOrder(SeteDx10))),
    forms([SetgtDx10, PredSetgt, Killgt], Some(Setgt), Some(Cndgt), None),
    forms([SetgeDx10, PredSetge, Killge], Some(Setge), Some(Cndge), None),
    forms([SeteInt, PredSeteInt, KilleInt], None, Some(CndeInt), Some(SameOrder(SetneInt))),
    forms([SetneInt, PredSetneInt, KillneInt], None, None, Some(SameOrder(SeteInt))),
    forms([SetgtInt, PredSetgtInt, KillgtInt], None, Some(CndgtInt), Some(Swapped(SetgeInt))),
    forms([SetgeInt, PredSetgeInt, KillgeInt], None, Some(CndgeInt), Some(Swapped(SetgtInt))),
    forms([SetgtUint, PredSetgtUint, KillgtUint], None, None, Some(Swapped(SetgeUint))),
    forms([SetgeUint, PredSetgeUint, KillgeUint], None, None, Some(Swapped(SetgtUint))),
];

fn forms_of(op: AluOp) -> Option<&'static Forms> {
    FORMS.iter().find(|forms| forms.boolean == op)
}

/// A comparison that the program makes.
#[derive(Clone, Copy)]
struct Comparison {
    id: InstrId,
    forms: &'static Forms,
    srcs: [Src; 2],
}

/// An instruction's new opcode and sources.
type Rewrite = (AluOp, SmallVec<[Src; 4]>);

impl Comparison {
    /// What `instr`, whose first source is this comparison's result, can become.
    fn fold_into(self, instr: &Instr) -> Option<Rewrite> {
        match (instr.alu()?, &instr.srcs[1..]) {
            (PredSetneInt, [Src::ZERO]) => Some(self.in_form(|forms| forms.predicate)),
            (PredSeteInt, [Src::ZERO]) => Some(self.opposite()?.in_form(|forms| forms.predicate)),
            (KillneInt, [Src::ZERO]) => Some(self.in_form(|forms| forms.kill)),
            (KilleInt, [Src::ZERO]) => Some(self.opposite()?.in_form(|forms| forms.kill)),
            (NotInt, []) => Some(self.opposite()?.in_form(|forms| forms.boolean)),
            // A boolean is all ones or zero, so masking with it selects.
            (AndInt, &[mask]) => self.select_either_way(mask, Src::ZERO),
            (CndeInt, &[if_false, if_true]) => self.select_either_way(if_true, if_false),
            _ => None,
        }
    }

    fn in_form(self, pick: fn(&Forms) -> AluOp) -> Rewrite {
        (pick(self.forms), SmallVec::from_slice(&self.srcs))
    }

    fn opposite(self) -> Option<Comparison> {
        let [a, b] = self.srcs;
        let (op, srcs) = match self.forms.opposite? {
            SameOrder(op) => (op, [a, b]),
            Swapped(op) => (op, [b, a]),
        };
        Some(Comparison { forms: forms_of(op)?, srcs, ..self })
    }

    fn select_either_way(self, if_true: Src, if_false: Src) -> Option<Rewrite> {
        self.select(if_true, if_false).or_else(|| self.opposite()?.select(if_false, if_true))
    }

    fn select(self, if_true: Src, if_false: Src) -> Option<Rewrite> {
        if let Some(op) = self.forms.float
            && if_true == Src::ONE
            && if_false == Src::ZERO
        {
            return Some((op, SmallVec::from_slice(&self.srcs)));
        }
        let op = self.forms.select?;
        let tested = match self.srcs {
            [value, Src::ZERO] => value,
            // `0 > x` is `-x > 0`, but only a float can be negated for free.
            [Src::ZERO, value] if op.takes_floats() => value.negated(),
            [Src::ZERO, value] if op == CndeInt => value,
            _ => return None,
        };
        Some((op, smallvec![tested, if_true, if_false]))
    }
}
