//! The ALU instructions that need more than their own sources: dot products, cube coordinates and
//! interpolation, for which several slots work together.

use r600_isa::{Alu, AluOp};
use sim::Result;

use super::alu::{Issue, Workspace};
use super::{Environment, Wave};
use crate::kernels::{ADD, ADD_INTEGERS, GREATER, apply, cube, product};
use crate::lanes::Lanes;

impl Wave<'_> {
    /// Leaves the result in the instruction's slot of the workspace, where those of the slots after
    /// it already are.
    pub(super) fn evaluate_joint(
        &self,
        alu: &Alu,
        issue: Issue,
        env: &Environment,
        workspace: &mut Workspace,
    ) -> Result<()> {
        use AluOp::*;
        let slot = alu.slot as usize;
        let active = self.active;
        let Workspace { staged: [first, second, third], results } = workspace;
        let (result, later) = results.split(slot);
        let next = || later.ok_or_else(|| self.error("the next slot is empty"));
        // The sources of the instruction that shares the operation in another slot.
        let partner = |slot: usize| {
            let mut instrs = issue.group.instrs.iter();
            let found = instrs.find(|other| other.slot as usize == slot && other.op == alu.op);
            let lacking = || self.error(format_args!("{} lacks one of its slots", alu.op.name()));
            found.map(|other| &other.srcs).ok_or_else(lacking)
        };
        match alu.op {
            Nop | GroupBarrier | SetCfIdx0 | SetCfIdx1 => result.taint = Lanes::POISON.taint,
            Dot4 | Dot4Ieee | Max4 | Cube if slot > 3 => {
                return Err(self.error("a joint operation is in the t slot"));
            }
            // All four slots give the same, so it is worked out only once.
            Dot4 | Dot4Ieee | Max4 if slot < 3 && issue.plan.is_plain => *result = *next()?,
            Dot4 | Dot4Ieee => {
                for slot in (0..4).rev() {
                    let [a, b, _] = partner(slot)?;
                    let (a, b) =
                        (self.source(a, issue, env, first)?, self.source(b, issue, env, second)?);
                    if slot == 3 {
                        apply(product(alu.op == Dot4Ieee), [a, b, b], result, active);
                    } else {
                        apply(product(alu.op == Dot4Ieee), [a, b, b], third, active);
                        *first = *result;
                        apply(ADD, [third, first, first], result, active);
                    }
                }
            }
            Max4 => {
                *result = *self.source(&partner(3)?[0], issue, env, first)?;
                for slot in 0..3 {
                    *second = *result;
                    let other = self.source(&partner(slot)?[0], issue, env, first)?;
                    apply(GREATER, [second, other, other], result, active);
                }
            }
            Dot | DotIeee => {
                let a = self.source(&alu.srcs[0], issue, env, first)?;
                let b = self.source(&alu.srcs[1], issue, env, second)?;
                apply(product(alu.op == DotIeee), [a, b, b], third, active);
                apply(ADD, [third, next()?, third], result, active);
            }
            Cube => {
                let x = self.source(&partner(2)?[0], issue, env, first)?;
                let y = self.source(&partner(3)?[0], issue, env, second)?;
                let z = self.source(&partner(0)?[0], issue, env, third)?;
                apply(cube(slot), [x, y, z], result, active);
            }
            // Of each pair of slots, the odd one reads i and the even one j.
            InterpXy | InterpZw | InterpX | InterpZ => {
                let i = self.source(&partner(slot | 1)?[0], issue, env, first)?;
                let j = self.source(&partner(slot & !1)?[0], issue, env, second)?;
                self.interpolate(alu, [i, j], env, result)?;
            }
            InterpLoadP0 | InterpLoadP10 | InterpLoadP20 => {
                self.load_parameter(alu, env, result)?
            }
            Mbcnt32hiInt => {
                *result = count_below(self.source(&alu.srcs[0], issue, env, first)?, 32)
            }
            Mbcnt32loAccumPrevInt => {
                let low = &count_below(self.source(&alu.srcs[0], issue, env, first)?, 0);
                apply(ADD_INTEGERS, [low, next()?, low], result, active);
            }
            op if op.is_double() => *result = self.evaluate_double(alu, issue, env, first)?,
            op => return Err(self.error(format_args!("{} is not emulated", op.name()))),
        }
        Ok(())
    }
}

/// Counts the set bits of `mask` that stand for lanes from `first_lane` up to each lane.
fn count_below(mask: &Lanes, first_lane: usize) -> Lanes {
    let count =
        |lane: usize| (u64::from(mask.bits[lane]) << first_lane & ((1 << lane) - 1)).count_ones();
    Lanes { taint: mask.taint, ..Lanes::from_fn(count) }
}
