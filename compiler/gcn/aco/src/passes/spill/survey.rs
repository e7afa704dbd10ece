//! Where each temporary is used, which decides what is spilled and where it can go.

use core_listing::InstrId;

use crate::analysis::lifetimes::{Lifetimes, Position};
use crate::{Program, Pseudo, Temp, TempMap};

pub struct Survey {
    pub lifetimes: Lifetimes,
    /// Only code that lanes run defines and uses it, so it could live in a VGPR just as well.
    pub is_logical: TempMap<bool>,
    /// The instruction at each position.
    pub ids: Vec<InstrId>,
    /// Sorted by temporary, then by position.
    uses: Vec<(Temp, Position)>,
}

impl Survey {
    pub fn new(program: &Program) -> Self {
        let lifetimes = Lifetimes::new(program);
        let mut uses: Vec<_> =
            lifetimes.uses(program).iter().map(|it| (it.temp, it.position)).collect();
        uses.sort_unstable();
        let mut is_logical = program.temps.map(true);
        for block in program.blocks.values() {
            let mut in_logical_part = false;
            for instr in &block.instructions {
                if instr.is(Pseudo::LogicalStart) {
                    in_logical_part = true;
                } else if instr.is(Pseudo::LogicalEnd) {
                    in_logical_part = false;
                }
                for temp in instr.results().chain(instr.sources()) {
                    is_logical[temp.id()] &= in_logical_part && !instr.writes_exec();
                }
            }
        }
        let ids = program.instructions().map(|instr| instr.id).collect();
        Self { lifetimes, is_logical, ids, uses }
    }

    pub fn is_used_at(&self, temp: Temp, position: Position) -> bool {
        self.uses.binary_search(&(temp, position)).is_ok()
    }

    /// A value with no later use is needed again only when its loop repeats.
    pub fn next_use(&self, temp: Temp, from: Position) -> Position {
        first_from(&self.uses, temp, from).unwrap_or(self.lifetimes.live_until[temp.id()].max(from))
    }
}

/// The first position of `temp` from `from` on, in a sorted list.
pub fn first_from(positions: &[(Temp, Position)], temp: Temp, from: Position) -> Option<Position> {
    let index = positions.partition_point(|&entry| entry < (temp, from));
    let &(found, position) = positions.get(index)?;
    (found == temp).then_some(position)
}
