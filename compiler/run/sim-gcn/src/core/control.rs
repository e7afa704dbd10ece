//! Branches, and what a wave hands to fixed-function hardware: messages and exports.

use std::mem::take;

use gcn_isa::Opcode::*;
use gcn_isa::immediate::{export_target, message};
use gcn_isa::{Export, Opcode, Operand, Reg};

use super::{Core, Flow, Outcome, not_emulated, poisoned};
use crate::memory::Region;
use crate::program::{Op, first_register};
use crate::registers::MAX_LANES;
use crate::wave::{ExportKind, Exported, Message};

/// A loop around an export must not use up memory before the step budget ends it.
const MAX_EXPORTS: usize = 256;
const EVEN_LANES: u64 = 0x5555_5555_5555_5555;

/// Whether the instruction has nothing to do here.
pub fn is_idle(opcode: Opcode) -> bool {
    match opcode {
        // The tracker of hazards sees to these.
        s_waitcnt | s_waitcnt_vmcnt | s_waitcnt_expcnt | s_waitcnt_lgkmcnt => true,
        s_waitcnt_vscnt | s_wait_loadcnt | s_wait_storecnt | s_wait_samplecnt => true,
        s_wait_bvhcnt | s_wait_expcnt | s_wait_dscnt | s_wait_kmcnt => true,
        s_wait_loadcnt_dscnt | s_wait_storecnt_dscnt | s_nop | s_waitcnt_depctr => true,
        // Waves run one after another, so those that this one overlaps have ended.
        s_wait_event => true,
        // These change only timing or the float mode.
        s_delay_alu | s_clause | s_setprio | s_sleep => true,
        s_inst_prefetch | s_round_mode | s_denorm_mode => true,
        _ => false,
    }
}

impl Core<'_, '_> {
    pub(super) fn control(&mut self, op: &Op) -> Outcome<Flow> {
        match op.opcode() {
            s_branch => return self.branch(op),
            s_cbranch_scc0 => return self.branch_if(op, Reg::SCC, 0),
            s_cbranch_scc1 => return self.branch_if(op, Reg::SCC, 1),
            s_cbranch_vccz => return self.branch_if(op, Reg::VCCZ, 1),
            s_cbranch_vccnz => return self.branch_if(op, Reg::VCCZ, 0),
            s_cbranch_execz => return self.branch_if(op, Reg::EXECZ, 1),
            s_cbranch_execnz => return self.branch_if(op, Reg::EXECZ, 0),
            s_setpc_b64 | s_swappc_b64 => return self.long_jump(op),
            s_barrier => return Ok(Flow::Yield),
            s_barrier_signal => self.wave.has_signalled = true,
            s_barrier_wait if take(&mut self.wave.has_signalled) => return Ok(Flow::Yield),
            s_barrier_wait => return Err("it waits for ever: the wave did not signal".to_owned()),
            s_endpgm => {
                self.wave.ended = true;
                return Ok(Flow::Yield);
            }
            s_sendmsg => self.send_message(op.instruction.imm())?,
            s_sendmsg_rtn_b64 => self.read_clock(op),
            s_code_end | s_trap => return Err("the wave traps here".to_owned()),
            _ => return Err(not_emulated()),
        }
        Ok(Flow::Next)
    }

    fn branch_if(&mut self, op: &Op, condition: Reg, wanted: u64) -> Outcome<Flow> {
        let found = self.defined_scalar(Operand::Reg(condition, 1), "its condition")?;
        if found == wanted { self.branch(op) } else { Ok(Flow::Next) }
    }

    fn branch(&mut self, op: &Op) -> Outcome<Flow> {
        self.jump_to(op.target)
    }

    fn jump_to(&mut self, index: Option<usize>) -> Outcome<Flow> {
        self.wave.next = index.ok_or("no instruction starts where it jumps to")?;
        Ok(Flow::Jumped)
    }

    /// A jump to an address in registers, which may lie in another program, such as an epilog.
    fn long_jump(&mut self, op: &Op) -> Outcome<Flow> {
        let target = self.defined_scalar(op.src(0), "its target")?;
        let (region, address) = self.memory.resolve(target);
        // `s_swappc_b64` leaves the way back in its result.
        self.write_scalar(op.def(0), self.address_after(op).into());
        let program = self.programs.iter().rfind(|program| program.address as usize <= address);
        self.wave.program =
            program.filter(|_| region == Region::Driver).ok_or("it jumps outside the code")?;
        self.enter_program();
        self.jump_to(self.wave.program.op_at(address as u32 - self.wave.program.address))
    }

    pub(super) fn read_clock(&mut self, op: &Op) {
        let time = self.context.clock();
        self.write_scalar(op.def(0), time.into());
    }

    fn send_message(&mut self, code: u16) -> Outcome {
        if self.chip.deallocates_vgprs && code == message::DEALLOC_VGPRS {
            self.wave.registers.poison_vgprs();
            return Ok(());
        }
        if self.chip.polls_for_interlock() && code == message::ORDERED_PS_DONE {
            return Ok(());
        }
        let message = Message { code, m0: self.m0()?, lanes: self.exec };
        if message.is_emit_or_cut() && self.wave.registers.mask(Reg::EXEC).poison != 0 {
            return Err(poisoned("exec"));
        }
        self.wave.messages.push(message);
        Ok(())
    }

    pub(super) fn export(&mut self, op: &Op, export: Export) -> Outcome {
        let kind = ExportKind::of(export);
        if kind != ExportKind::Param && self.wave.done(kind).is_some() {
            return Err("an export of its kind was already marked `done`".to_owned());
        }
        if (kind == ExportKind::Param && self.chip.has_attribute_ring)
            || (export.target == export_target::NULL && !self.chip.has_null_export)
        {
            return Err("this chip has no such export target".to_owned());
        }
        if self.wave.exports.len() > MAX_EXPORTS {
            return Err("the wave has exported more than the hardware has room for".to_owned());
        }
        // What a helper lane exports goes nowhere.
        let pixels = self.exec & !self.wave.helpers;
        let used_lanes = match export.target {
            // Each two lanes carry the two sources of one of their pixels.
            export_target::DUAL_SRC_BLEND0 => (pixels & EVEN_LANES) * 0b11,
            export_target::DUAL_SRC_BLEND1 => (pixels >> 1 & EVEN_LANES) * 0b11,
            _ => pixels,
        };
        let mut exported = Exported { export, lanes: self.exec, sources: [[0; MAX_LANES]; 4] };
        for (index, values) in exported.sources.iter_mut().enumerate() {
            if op.src(index) == Operand::Off {
                continue;
            }
            let source = &self.wave.registers.vgprs[first_register(op.src(index))];
            if source.poison & used_lanes != 0 {
                return Err(poisoned(&format!("its source {index}")));
            }
            *values = source.values;
        }
        self.wave.exports.push(exported);
        Ok(())
    }
}
