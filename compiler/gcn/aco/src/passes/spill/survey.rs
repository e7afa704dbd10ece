//! Where each temporary is used, which decides what is spilled and where it can go.

use crate::analysis::lifetimes::Lifetimes;
use crate::{Program, Pseudo, Temp};

pub struct Survey {
    pub lifetimes: Lifetimes,
    /// Only code that lanes run defines and uses it, so it could live in a VGPR just as well.
    pub is_logical: Vec<bool>,
    /// Sorted by temporary, then by place.
    uses: Vec<(Temp, u32)>,
}

impl Survey {
    pub fn new(program: &Program) -> Self {
        let lifetimes = Lifetimes::new(program);
        let uses = program.block_ids().flat_map(|block| lifetimes.uses_in(program, block));
        let mut uses: Vec<_> = uses.map(|(temp, place, _)| (temp, place)).collect();
        uses.sort_unstable();
        let mut is_logical = vec![true; program.temps.count()];
        for block in &program.blocks {
            let mut in_logical_part = false;
            for instr in &block.instructions {
                in_logical_part = instr.is(Pseudo::LogicalStart)
                    || (in_logical_part && !instr.is(Pseudo::LogicalEnd));
                for temp in instr.results().chain(instr.sources()) {
                    is_logical[temp.index()] &= in_logical_part && !instr.writes_exec();
                }
            }
        }
        Self { lifetimes, is_logical, uses }
    }

    /// A value with no later use is needed again only when its loop repeats.
    pub fn next_use(&self, temp: Temp, from: u32) -> u32 {
        first_from(&self.uses, temp, from)
            .unwrap_or(self.lifetimes.live_until[temp.index()].max(from))
    }
}

/// The first place of `temp` from `from` on, in a sorted list.
pub fn first_from(places: &[(Temp, u32)], temp: Temp, from: u32) -> Option<u32> {
    let next = places.get(places.partition_point(|&known| known < (temp, from)));
    next.filter(|(known, _)| *known == temp).map(|&(_, place)| place)
}
