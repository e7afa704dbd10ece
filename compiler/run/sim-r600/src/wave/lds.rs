//! Operations on the local data share.
//!
//! They are ALU instructions, but write no register. A result goes into a queue, from which a later
//! instruction of the same clause must pop it.

use r600_isa::{Alu, DsOp};
use sim::{Access, AccessKind, Result, Space, mask};

use super::alu::{Issue, Workspace};
use super::atomics::data_share_update;
use super::{Environment, Wave};
use crate::lanes::{LANES, Lanes, Word};
use crate::memory::Memory;

impl Wave<'_> {
    /// Runs the group's LDS operations.
    pub(super) fn access_lds(
        &mut self,
        issue: Issue,
        env: &mut Environment,
        workspace: &mut Workspace,
    ) -> Result<()> {
        for (index, alu) in issue.group.instrs.iter().enumerate().filter(|(_, alu)| alu.is_lds()) {
            if let Some(meter) = &mut env.context.meter {
                meter.point_at(issue.offset(index));
            }
            // The sources are copied, since a result may join the queue that one of them is in.
            let [spare, ..] = &mut workspace.staged;
            let mut sources = [Lanes::POISON; 3];
            for (source, src) in sources.iter_mut().zip(alu.sources()) {
                *source = *self.source(src, issue, env, spare)?;
            }
            self.run_lds(alu, &sources[..alu.sources().len()], env)?;
        }
        Ok(())
    }

    fn run_lds(&mut self, alu: &Alu, sources: &[Lanes], env: &mut Environment) -> Result<()> {
        let op = alu.lds_op;
        let lanes = self.lanes_of(alu);
        let (addresses, data) = sources.split_at(if op == DsOp::Read2Ret { 2 } else { 1 });
        for address in addresses {
            self.require(address.taint, lanes, "an LDS address", env.context)?;
        }
        // An undefined value may be stored; it is reported where it is used.
        for value in data {
            self.require(value.taint.poison_only(), lanes, "an LDS store", env.context)?;
        }

        let kind = match op {
            DsOp::ReadRet | DsOp::Read2Ret => AccessKind::Load,
            DsOp::Write | DsOp::WriteRel | DsOp::Write2 => AccessKind::Store,
            _ => AccessKind::Atomic,
        };
        for (queue, address) in addresses.iter().enumerate() {
            let mut returned = Lanes::POISON;
            match kind {
                AccessKind::Load => env.lds.gather(address, lanes, &mut returned),
                AccessKind::Store => store(alu, address, data, lanes, &mut env.lds),
                AccessKind::Atomic => {
                    self.atomic(op, address, data, lanes, &mut env.lds, &mut returned)?
                }
            }
            if op.returns() {
                self.clause.lds_queues[queue].push_back(returned);
            }
            if env.context.meter.is_some() {
                report(alu, kind, address, lanes, env);
            }
        }
        Ok(())
    }

    fn atomic(
        &self,
        op: DsOp,
        address: &Lanes,
        data: &[Lanes],
        lanes: u64,
        lds: &mut Memory,
        returned: &mut Lanes,
    ) -> Result<()> {
        let update = data_share_update(op);
        for lane in mask::lanes(lanes) {
            let index = address.bits[lane] as usize / 4;
            let operand = |position: usize| data[position].word(lane);
            let old = lds.read(index);
            returned.set(lane, old);
            let new = match (op, update) {
                (_, Some(update)) => match (old, operand(0)) {
                    (Word::Known(old), Word::Known(data)) => Word::Known(update(old, data)),
                    _ => Word::Undefined,
                },
                (DsOp::XchgRet, _) => operand(0),
                (DsOp::CmpStore | DsOp::CmpXchgRet, _) if old == operand(0) => operand(1),
                (DsOp::CmpStore | DsOp::CmpXchgRet, _) => old,
                _ => return Err(self.error(format!("LDS_{} is not emulated", op.name()))),
            };
            lds.write(index, new);
        }
        Ok(())
    }
}

/// How many words after its first a store puts its second, if it has two.
fn second_word(alu: &Alu) -> Option<usize> {
    match alu.lds_op {
        DsOp::WriteRel => Some(alu.lds_offset.into()),
        DsOp::Write2 => Some(LANES * usize::from(alu.lds_offset)),
        _ => None,
    }
}

fn store(alu: &Alu, address: &Lanes, data: &[Lanes], lanes: u64, lds: &mut Memory) {
    let second = second_word(alu);
    for lane in mask::lanes(lanes) {
        let index = address.bits[lane] as usize / 4;
        if let Some(distance) = second {
            lds.write(index + distance, data[1].word(lane));
        }
        lds.write(index, data[0].word(lane));
    }
}

fn report(alu: &Alu, kind: AccessKind, address: &Lanes, lanes: u64, env: &mut Environment) {
    let size = 4 * env.lds.words() as u32;
    let inside = lanes & address.mask(move |byte| byte < size);
    let access =
        Access { space: Space::Lds, kind, lanes: inside, offsets: &address.bits, bytes: 4 };
    env.context.note_miss(lanes & !inside);
    env.context.note_access(access);
    if let Some(distance) = second_word(alu) {
        let offsets = &address.bits.map(|byte| byte.wrapping_add(4 * distance as u32));
        env.context.note_access(Access { offsets, ..access });
    }
}
