//! The order in which free registers are tried, which is ACO's: in turn, not the lowest first.
//!
//! If a register is written again as soon as it is free, that write must follow the last read of
//! the old value, and two unrelated chains of arithmetic can no longer be interleaved. So each
//! search goes on where the last one ended. A long block thereby touches every VGPR on offer,
//! which is why the count that a driver reports is often well above the demand.

use gcn_isa::{Action, Data, Opcode, Reg};

use super::file::RegisterFile;
use crate::{Instruction, Program, REGISTER_COUNT, RegClass, Temp, TempMap};

/// The SGPRs above these are left for descriptors, which need aligned runs.
const ROTATED_SGPRS: usize = 64;

pub struct Rotation {
    /// Where the next search starts, counted from the start of the scalar and of the vector file.
    next: [usize; 2],
    /// Only a chip with `s_delay_alu` gains by it, and on GCN more SGPRs would cost waves.
    rotates_sgprs: bool,
    /// An export reads its registers long after it is issued, so a write to one must wait.
    is_exported: [bool; REGISTER_COUNT],
    is_narrow: TempMap<bool>,
}

impl Rotation {
    pub fn new(program: &Program) -> Self {
        Self {
            next: [0; 2],
            rotates_sgprs: Opcode::s_delay_alu.exists_on(program.chip),
            is_exported: [false; REGISTER_COUNT],
            is_narrow: program.temps.map(false),
        }
    }

    /// Each block starts from the lowest register.
    pub fn restart(&mut self) {
        self.next = [0; 2];
        self.is_exported.fill(false);
    }

    /// Learns from an instruction whose results are about to be placed.
    pub fn note_results(&mut self, instr: &Instruction) {
        let (Some(opcode), Some(result)) = (instr.opcode(), instr.result()) else { return };
        let info = opcode.info();
        let is_narrow = matches!(info.action, Action::Load(Data::Small(_)))
            || info.defs.first().is_some_and(|ty| ty.bits() == 16);
        self.is_narrow[result.id()] = is_narrow && result.is_vgpr();
    }

    /// Learns from an export whose operands have their registers.
    pub fn note_export(&mut self, export: &Instruction) {
        for operand in export.operands.iter().filter(|operand| operand.temp().is_some()) {
            self.is_exported[operand.range()].fill(true);
        }
    }

    /// Whether the registers of `class` are handed out here, rather than by the best fit.
    pub fn serves(&self, class: RegClass) -> bool {
        class.is_vgpr() || (self.rotates_sgprs && class.size() == 1)
    }

    /// Whether a result takes the register of a dying operand before it tries any other. In ACO
    /// both must be of one class, and 16-bit values have a class of their own.
    pub fn may_succeed(&self, result: Temp, operand: Temp) -> bool {
        result.size() == 1
            && operand.size() == 1
            && self.is_narrow[result.id()] == self.is_narrow[operand.id()]
    }

    /// Registers for a value of `class` that are empty and `usable`.
    pub fn take(
        &mut self,
        file: &RegisterFile,
        class: RegClass,
        usable: impl Fn(usize) -> bool,
    ) -> Option<Reg> {
        let offer = file.on_offer(class);
        let count = if class.is_vgpr() { offer.len() } else { offer.len().min(ROTATED_SGPRS) };
        let size = class.size();
        let is_open =
            |register| file.is_empty(register) && usable(register) && !self.is_exported[register];
        let fits = |&index: &usize| {
            index + size <= count && (offer.start + index..offer.start + index + size).all(is_open)
        };
        // A vector of even length takes the lowest place that is aligned, which leaves no odd gaps.
        let alignments = (1..=size.trailing_zeros()).rev().map(|power| 1 << power);
        let mut aligned = alignments.flat_map(|alignment| (0..count).step_by(alignment));
        if let Some(index) = aligned.find(fits) {
            return Some(Reg((offer.start + index) as u16));
        }
        let next = self.next[usize::from(class.is_vgpr())];
        let index = (next..count).chain(0..next).find(fits)?;
        // At the end of the file the turn stays where it was.
        if index + size < count {
            self.next[usize::from(class.is_vgpr())] = index + size;
        }
        Some(Reg((offer.start + index) as u16))
    }
}
