//! Watches the instructions of a wave for the hazards that its chip has.

use gcn_isa::{Action, Chip, Class, DepCtr, Extension, Fields, Flags, Format, GfxLevel, Hazard, Opcode, Reg};

use crate::program::Op;
use crate::registers::RegSet;

const EXEC: u128 = 3 << Reg::EXEC.0;
const M0: u128 = 1 << Reg::M0.0;

/// The most instructions that any hazard looks back over.
const HISTORY: usize = 16;

#[derive(Default)]
pub struct Hazards<'p> {
    /// GCN: every instruction, with the wait states so far. GFX11: unfinished VALU instructions, with the number of
    /// scalar writes to exec so far.
    history: [Option<(&'p Op, u32)>; HISTORY],
    newest: usize,
    clock: u32,
    after_cmpx: bool,
    /// VGPRs that a memory instruction may not have read yet.
    memory_vgprs: RegSet,
    /// SGPRs that a VALU instruction may still be reading as a lane mask, and those of them since overwritten.
    masks: u128,
    overwritten_masks: u128,
}

fn breaks(hazard: Hazard, broken: bool) -> Result<(), Hazard> {
    if broken { Err(hazard) } else { Ok(()) }
}

impl<'p> Hazards<'p> {
    #[inline]
    pub fn step(&mut self, op: &'p Op, chip: &Chip, wave_size: usize) -> Result<(), String> {
        let outcome = match chip.level {
            _ if chip.hazards.is_empty() => Ok(()),
            GfxLevel::Gfx11 => self.step_rdna3(op, wave_size),
            _ => self.step_gcn(op, chip),
        };
        outcome.map_err(|hazard| {
            let info = hazard.info();
            let count =
                if info.wait_states > 0 { format!(" ({} wait states)", info.wait_states) } else { String::new() };
            format!("hazard: {}; that needs {}{count}", info.trigger, info.remedy)
        })
    }

    fn remember(&mut self, op: &'p Op) {
        self.newest = (self.newest + 1) % HISTORY;
        self.history[self.newest] = Some((op, self.clock));
    }

    /// Newest first.
    fn recent(&self) -> impl Iterator<Item = (&'p Op, u32)> {
        (0..HISTORY).map_while(|age| self.history[(self.newest + HISTORY - age) % HISTORY])
    }

    /// Forgets all but the newest `count`.
    fn keep(&mut self, count: usize) {
        self.history[(self.newest + HISTORY - count) % HISTORY] = None;
    }

    fn step_gcn(&mut self, op: &'p Op, chip: &Chip) -> Result<(), Hazard> {
        let check = |hazard: Hazard, is_cause: &dyn Fn(&Op) -> bool| {
            let needed = u32::from(hazard.info().wait_states);
            let mut near = self.recent().take_while(|&(_, then)| self.clock.wrapping_sub(then) < needed);
            breaks(hazard, near.any(|(earlier, _)| is_cause(earlier)) && chip.has_hazard(hazard))
        };
        let valu_writes = |sgprs: u128| move |earlier: &Op| earlier.is_valu && earlier.writes.scalar & sgprs != 0;
        let salu_writes_m0 = |earlier: &Op| earlier.info.class == Class::Salu && earlier.writes.scalar & M0 != 0;
        match (op.opcode(), op.instruction.fields) {
            (Opcode::s_sendmsg, _) => check(Hazard::SaluM0ThenMessage, &salu_writes_m0)?,
            (_, Fields::Interp(_)) => check(Hazard::SaluM0ThenInterp, &salu_writes_m0)?,
            (Opcode::v_readlane_b32 | Opcode::v_writelane_b32, _) => {
                check(Hazard::ValuSgprThenLaneSelect, &valu_writes(RegSet::of(op.src(1).range()).scalar))?;
            }
            (_, Fields::Valu(valu)) if matches!(valu.extension, Extension::Dpp16(_)) => {
                let source = RegSet::of(op.src(0).range());
                check(Hazard::ValuVgprThenDpp, &|earlier| earlier.is_valu && earlier.writes.shares_vgpr(&source))?;
                check(Hazard::ValuExecThenDpp, &valu_writes(EXEC))?;
            }
            _ if op.info.class == Class::Vmem => check(Hazard::ValuSgprThenVmem, &valu_writes(op.reads.scalar))?,
            _ => {}
        }
        if op.is_valu && self.recent().next().is_some_and(|(last, _)| last.info.class == Class::Vmem) {
            check(Hazard::WideStoreThenOverwrite, &|earlier| wide_store_data(earlier).shares_vgpr(&op.writes))?;
        }
        let idle = if op.opcode() == Opcode::s_nop { op.instruction.imm() & 15 } else { 0 };
        self.clock = self.clock.wrapping_add(1 + u32::from(idle));
        self.remember(op);
        Ok(())
    }

    fn step_rdna3(&mut self, op: &'p Op, wave_size: usize) -> Result<(), Hazard> {
        if wave_size == 64 {
            self.follow_masks(op)?;
        }
        match (op.info.class, op.instruction.fields) {
            _ if op.is_valu => return self.step_rdna3_valu(op, wave_size),
            (_, Fields::Interp(load)) => self.check_param_load(op, load.wait_vdst.into())?,
            (Class::Vmem | Class::Lds, _) => {
                self.memory_vgprs |= op.reads.vgprs();
                self.keep(0);
            }
            (Class::Export, _) => {
                self.memory_vgprs = RegSet::default();
                self.keep(0);
            }
            (Class::Salu, _) if op.writes.scalar & EXEC != 0 => self.clock = self.clock.wrapping_add(1),
            (_, Fields::Imm(imm)) if op.opcode() == Opcode::s_waitcnt_depctr => {
                self.keep(usize::from((imm & !DepCtr::VA_VDST) >> 12));
                if imm & !DepCtr::VM_VSRC == 0 {
                    self.memory_vgprs = RegSet::default();
                }
                if imm & !DepCtr::SA_SDST == 0 {
                    self.overwritten_masks = 0;
                }
            }
            _ if matches!(op.opcode(), Opcode::s_waitcnt | Opcode::s_waitcnt_vscnt) => {
                self.memory_vgprs = RegSet::default();
            }
            _ => {}
        }
        Ok(())
    }

    fn follow_masks(&mut self, op: &Op) -> Result<(), Hazard> {
        let is_salu = op.info.class == Class::Salu;
        breaks(
            Hazard::MaskReadThenSaluWrite,
            (is_salu || op.is_valu) && op.reads.scalar & self.overwritten_masks != 0,
        )?;
        if is_salu {
            self.overwritten_masks |= self.masks & op.writes.scalar;
        } else if op.is_valu && (op.reads.scalar & !EXEC != 0 || self.masks != 0 && has_literal(op)) {
            self.masks = op.mask_reads & !EXEC;
        }
        Ok(())
    }

    fn step_rdna3_valu(&mut self, op: &'p Op, wave_size: usize) -> Result<(), Hazard> {
        let is_permlane =
            matches!(op.opcode(), Opcode::v_permlane16_b32 | Opcode::v_permlanex16_b32 | Opcode::v_permlane64_b32);
        breaks(Hazard::CmpxThenPermlane, is_permlane && self.after_cmpx)?;
        let transcendental = self.recent().take(5).find(|(earlier, _)| earlier.info.class == Class::Transcendental);
        breaks(Hazard::TransThenUse, transcendental.is_some_and(|(it, _)| it.writes.shares_vgpr(&op.reads)))?;
        breaks(Hazard::PartialForwarding, wave_size == 64 && self.forwards_partially(op))?;
        if op.opcode() != Opcode::v_nop {
            self.after_cmpx = op.has(Flags::WRITES_EXEC);
        }
        self.memory_vgprs = RegSet::default();
        self.remember(op);
        Ok(())
    }

    fn forwards_partially(&self, op: &Op) -> bool {
        if self.recent().take(8).all(|(_, exec_writes)| exec_writes == self.clock) {
            return false;
        }
        // For each VGPR source, how long ago it was last written and under which exec.
        let last_write = |reg| self.recent().enumerate().find(|(_, (earlier, _))| earlier.writes.contains(reg));
        let writes = || op.reads.vgprs().iter().filter_map(last_write).map(|(age, (_, exec))| (age, exec));
        writes().any(|(age, exec)| {
            age < 5 && writes().any(|(older, older_exec)| older > age && older - age <= 3 && older_exec != exec)
        })
    }

    fn check_param_load(&mut self, op: &Op, wait_vdst: usize) -> Result<(), Hazard> {
        breaks(Hazard::VmemThenParamLoad, self.memory_vgprs.shares_vgpr(&op.writes))?;
        let uses = |(earlier, _): (&Op, u32)| (earlier.reads | earlier.writes).shares_vgpr(&op.writes);
        if let Some(age) = self.recent().take(HISTORY - 1).position(uses) {
            let out_of_order = self.recent().take(age + 1).any(|(it, _)| it.info.class == Class::Transcendental);
            breaks(Hazard::ValuThenParamLoad, wait_vdst > if out_of_order { 0 } else { age })?;
        }
        self.keep(wait_vdst);
        Ok(())
    }
}

fn has_literal(op: &Op) -> bool {
    op.instruction.srcs.iter().any(|source| matches!(source, gcn_isa::Operand::Literal(_)))
}

/// The data of a store that is still being read when the next instruction starts.
fn wide_store_data(op: &Op) -> RegSet {
    let data = match op.info.format {
        _ if !matches!(op.info.action, Action::Store(_) | Action::Atomic(_)) => 0..0,
        Format::Mubuf | Format::Mtbuf if op.src(2).reg().is_none() => op.src(3).range(),
        Format::Flat | Format::Global | Format::Scratch => op.src(2).range(),
        _ => 0..0,
    };
    if data.len() > 2 { RegSet::of(data) } else { RegSet::default() }
}
