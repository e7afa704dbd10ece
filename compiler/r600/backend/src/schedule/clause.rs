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
    pub fn forwarding_slot(&self, src: Src) -> Option<Slot> {
        self.previous.iter().find(|result| Some(result.0) == src.reg()).map(|result| result.1)
    }
}

/// Makes some window cover `uniform`, by widening one or locking another. False if none can.
pub fn lock(kcache: &mut [Kcache; 4], uniform: Uniform, chip: &'static Chip) -> bool {
    let sets = &mut kcache[..chip.kcache_sets];
    if sets.iter().any(|set| covers(set, uniform)) {
        return true;
    }
    let line = (u32::from(uniform.vector) / Kcache::LINE) as u8;
    let beside = |set: &&mut Kcache| {
        set.mode == KcacheMode::OneLine
            && set.buffer == uniform.buffer
            && set.line.abs_diff(line) == 1
    };
    if let Some(set) = sets.iter_mut().find(beside) {
        (set.mode, set.line) = (KcacheMode::TwoLines, set.line.min(line));
        return true;
    }
    let unused = sets.iter_mut().find(|set| set.mode == KcacheMode::Unused);
    unused
        .map(|set| {
            *set = Kcache { mode: KcacheMode::OneLine, buffer: uniform.buffer, line, ..*set }
        })
        .is_some()
}

pub fn covers(set: &Kcache, uniform: Uniform) -> bool {
    set.buffer == uniform.buffer && set.range().contains(&uniform.vector.into())
}
