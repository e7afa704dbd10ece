//! What an ALU clause has used up, and what its next group can count on.

use r600_isa::{Chip, Kcache, KcacheMode, Slot};
use smallvec::SmallVec;

use crate::ir::{Instr, Reg, Src, Uniform};

#[derive(Default)]
pub struct Clause {
    pub instrs: Vec<Instr>,
    /// In 64-bit slots.
    pub size: usize,
    pub kcache: [Kcache; 4],
    /// The results of the last group, which are in `PV` and `PS`.
    pub previous: SmallVec<[(Reg, Slot); 5]>,
    /// What the address register holds.
    pub address: Option<Src>,
    /// LDS results that must be popped before the clause can end.
    pub queued: usize,
}

impl Clause {
    /// The slot of the last group that computed this source, if any did.
    pub fn forwarding_slot(&self, src: Src) -> Option<Slot> {
        let wanted = src.reg()?;
        let &(_, slot) = self.previous.iter().find(|&&(reg, _)| reg == wanted)?;
        Some(slot)
    }
}

/// Makes some window cover `uniform`, by widening one or locking another. False if none can.
pub fn lock(kcache: &mut [Kcache; 4], uniform: Uniform, chip: &Chip) -> bool {
    let sets = &mut kcache[..chip.kcache_sets];
    if sets.iter().any(|set| covers(set, uniform)) {
        return true;
    }
    let line = (u32::from(uniform.vector) / Kcache::LINE) as u8;
    for set in sets.iter_mut() {
        let is_adjacent = set.buffer == uniform.buffer && set.line.abs_diff(line) == 1;
        if is_adjacent && set.mode == KcacheMode::OneLine {
            set.mode = KcacheMode::TwoLines;
            set.line = set.line.min(line);
            return true;
        }
    }
    let Some(set) = sets.iter_mut().find(|set| set.mode == KcacheMode::Unused) else {
        return false;
    };
    *set = Kcache { mode: KcacheMode::OneLine, buffer: uniform.buffer, line, ..*set };
    true
}

pub fn covers(set: &Kcache, uniform: Uniform) -> bool {
    set.buffer == uniform.buffer && set.range().contains(&uniform.vector.into())
}
