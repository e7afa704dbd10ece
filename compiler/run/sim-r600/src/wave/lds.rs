//! Operations on the local data share.
//!
//! They are ALU instructions, but write no register. A result goes into a queue, from which a later
//! instruction of the same clause must pop it.

use r600_isa::{Alu, DsOp};
use sim::{Result, mask};

use super::alu::Issue;
use super::atomics::data_share_update;
use super::{Environment, Wave};
use crate::lanes::{LANES, Lanes, Word};

impl Wave<'_> {
    pub(super) fn access_lds(
        &mut self,
        alu: &Alu,
        issue: Issue,
        env: &mut Environment,
    ) -> Result<()> {
        let op = alu.lds_op;
        let lanes = self.lanes_of(alu);
        let mut sources = Vec::with_capacity(alu.sources().len());
        for src in alu.sources() {
            sources.push(self.source(src, issue, env)?);
        }
        let (addresses, data) = sources.split_at(if op == DsOp::Read2Ret { 2 } else { 1 });
        for address in addresses {
            self.require(address.taint, lanes, "an LDS address", env.context)?;
        }
        // An undefined value may be stored; it is reported where it is used.
        for value in data {
            self.require(value.taint.poison_only(), lanes, "an LDS store", env.context)?;
        }

        for (queue, address) in addresses.iter().enumerate() {
            let mut returned = Lanes::POISON;
            for lane in mask::lanes(lanes) {
                let index = address.bits[lane] as usize / 4;
                let operand = |position: usize| data[position].word(lane);
                let old = env.lds.read(index);
                returned.set(lane, old);
                let new = match op {
                    DsOp::ReadRet | DsOp::Read2Ret => continue,
                    DsOp::Write | DsOp::XchgRet => operand(0),
                    DsOp::WriteRel | DsOp::Write2 => {
                        let stride = if op == DsOp::Write2 { LANES } else { 1 };
                        env.lds.write(index + stride * usize::from(alu.lds_offset), operand(1));
                        operand(0)
                    }
                    DsOp::CmpStore | DsOp::CmpXchgRet if old == operand(0) => operand(1),
                    DsOp::CmpStore | DsOp::CmpXchgRet => continue,
                    _ => {
                        let Some(update) = data_share_update(op) else {
                            return Err(self.error(format!("LDS_{} is not emulated", op.name())));
                        };
                        match (old, operand(0)) {
                            (Word::Known(old), Word::Known(data)) => Word::Known(update(old, data)),
                            _ => Word::Undefined,
                        }
                    }
                };
                env.lds.write(index, new);
            }
            if op.returns() {
                self.clause.lds_queues[queue].push_back(returned);
            }
        }
        Ok(())
    }
}
