//! Hands single registers out in turn, as ACO does, rather than the lowest that is free.
//!
//! If a register is written again as soon as it is free, that write must follow the last read of
//! the old value, and two unrelated chains of arithmetic can no longer be interleaved. On a chip
//! with `s_delay_alu` that costs instructions, and it spoils dual issue.

use gcn_isa::{Opcode, Reg};

use super::file::RegisterFile;
use crate::analysis::occupancy;
use crate::{Program, RegClass};

/// The SGPRs above these are left for descriptors, which need aligned runs.
const ROTATED_SGPRS: usize = 64;

pub struct Rotation {
    /// Where the next search starts, counted from the start of the scalar and of the vector file.
    next: [usize; 2],
}

impl Rotation {
    /// None on a chip where the order of arithmetic does not show in the code.
    pub fn new(program: &Program) -> Option<Self> {
        Opcode::s_delay_alu.exists_on(program.chip).then_some(Self { next: [0; 2] })
    }

    /// All the VGPRs that a wave can have at the occupancy that `needed` leave it.
    pub fn vgprs(program: &Program, needed: i32) -> i32 {
        let reserved = u32::from(program.reserved_vgprs);
        let waves = occupancy::waves(program, needed as u32 + reserved).max(1);
        needed.max((occupancy::vgprs_for_waves(program, waves) - reserved) as i32)
    }

    pub fn restart(&mut self) {
        self.next = [0; 2];
    }

    /// The next register of the file of `class` that is empty and `usable`.
    pub fn take(
        &mut self,
        file: &RegisterFile,
        class: RegClass,
        usable: impl Fn(usize) -> bool,
    ) -> Option<Reg> {
        let offer = file.on_offer(class);
        let count = if class.is_vgpr() { offer.len() } else { offer.len().min(ROTATED_SGPRS) };
        let next = &mut self.next[usize::from(class.is_vgpr())];
        let mut in_turn = (*next..count).chain(0..*next).map(|index| offer.start + index);
        let register = in_turn.find(|&register| file.is_empty(register) && usable(register))?;
        *next = register - offer.start + 1;
        Some(Reg(register as u16))
    }
}
