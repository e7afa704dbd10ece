//! The instructions of the global data share with which GFX11's workgroups take turns at transform
//! feedback's counters.

use core_pipeline::feedback::FEEDBACK_BUFFERS;
use gcn_isa::immediate::ordered;
use gcn_isa::{Ds, Opcode};

use super::{Core, Outcome, not_emulated, poisoned};
use crate::memory::Private;
use crate::program::{Op, first_register, registers_of};
use crate::registers::MAX_LANES;

impl Core<'_, '_> {
    pub(super) fn global_data_share(&mut self, op: &Op, ds: Ds) -> Outcome {
        if !op.opcode().needs_gds() {
            return Err(not_emulated());
        }
        if self.exec == 0 {
            return Ok(());
        }
        // These read only the first active lane.
        let lane = self.exec.trailing_zeros() as usize;
        let source = &self.wave.registers.vgprs[first_register(op.src(0))];
        if source.poison >> lane & 1 != 0 {
            return Err(poisoned("its data"));
        }
        let data = source.values[lane];

        let old = match op.opcode() {
            Opcode::ds_add_gs_reg_rtn => self.add_to_counter(ds.offset0, data)?,
            Opcode::ds_sub_gs_reg_rtn => self.add_to_counter(ds.offset0, data.wrapping_neg())?,
            _ => self.take_turn(ds.offset0)?,
        };
        for (vgpr, value) in registers_of(op.def(0)).zip([old, 0]) {
            self.wave.registers.vgprs[vgpr].merge(&[value; MAX_LANES], 0, self.exec);
        }
        Ok(())
    }

    /// Workgroups run in order here, so one that is not first in line would wait for ever.
    fn take_turn(&mut self, flags: u16) -> Outcome<u32> {
        let id = self.m0()? % ordered::IDS;
        let counters = self.memory.private(Private::FeedbackCounters);
        if counters.defined(0) != Some(id) {
            return Err(format!("it waits for ever: the turn of ordered id {id} does not come"));
        }
        if flags & ordered::RELEASE != 0 {
            for buffer in 0..FEEDBACK_BUFFERS {
                counters.define(buffer * ordered::COUNTER_BYTES as usize, (id + 1) % ordered::IDS);
            }
        }
        Ok(0)
    }

    /// `register` is four times the buffer's number.
    fn add_to_counter(&mut self, register: u16, amount: u32) -> Outcome<u32> {
        let offset = usize::from(register / 4) * ordered::COUNTER_BYTES as usize + 4;
        let counters = self.memory.private(Private::FeedbackCounters);
        let old = counters.defined(offset).ok_or("no feedback buffer has that counter")?;
        counters.define(offset, old.wrapping_add(amount));
        Ok(old)
    }
}
