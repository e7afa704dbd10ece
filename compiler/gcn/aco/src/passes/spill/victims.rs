//! Chooses what to spill: wherever registers run out, the value whose next use is furthest away.
//!
//! It walks the blocks in order with the set of the values that are in registers, and changes
//! nothing yet.

use std::collections::BTreeSet;

use gcn_isa::Reg;
use smallvec::SmallVec;

use super::survey::{Survey, first_from};
use crate::analysis::lifetimes::Position;
use crate::analysis::liveness::Liveness;
use crate::{BlockId, BlockKind, Instruction, Program, Temp, TempMap};

pub const NEVER: Position = Position::MAX;

/// When the values of one file lose their registers.
pub struct Victims {
    /// For each temporary, the position from which it must be reloaded, or [`NEVER`].
    pub spilled_from: TempMap<Position>,
    /// Each position at which a value, or a reloaded copy of it, makes room for others. Sorted.
    evictions: Vec<(Temp, Position)>,
}

impl Victims {
    /// Whether a copy that was reloaded at one position can stay until a later one in the same
    /// block.
    pub fn survives(&self, temp: Temp, reloaded: Position, until: Position) -> bool {
        first_from(&self.evictions, temp, reloaded + 1).is_none_or(|eviction| eviction > until)
    }
}

/// Without exact liveness, a value keeps its register for all its lifetime, also on paths that do
/// not need it.
pub fn choose(
    program: &Program,
    live: Option<&Liveness>,
    survey: &Survey,
    is_vgpr: bool,
    limit: i32,
) -> Victims {
    let mut chooser = Chooser {
        survey,
        live,
        is_vgpr,
        limit,
        victims: Victims { spilled_from: program.temps.map(NEVER), evictions: Vec::new() },
        held: BTreeSet::new(),
        next_use: program.temps.map(NEVER),
        held_size: 0,
        loop_starts: Vec::new(),
    };
    for (id, block) in &program.blocks {
        let start = survey.lifetimes.block_starts[id];
        let is_header = block.is(BlockKind::LOOP_HEADER);
        chooser.loop_starts.truncate(block.loop_depth as usize - usize::from(is_header));
        if is_header {
            chooser.loop_starts.push(start);
        }
        let fits = |live: &Liveness| live.demand[id].iter().all(|it| it.in_file(is_vgpr) <= limit);
        if live.is_some_and(fits) {
            continue;
        }
        chooser.enter(id, block.phis(), start);
        for (position, instr) in (start..).zip(&block.instructions).skip(block.phi_count()) {
            chooser.step_over(instr, position, survey.lifetimes.end_of(id));
        }
    }
    chooser.victims.evictions.sort_unstable();
    chooser.victims
}

struct Chooser<'a> {
    survey: &'a Survey,
    live: Option<&'a Liveness>,
    is_vgpr: bool,
    limit: i32,
    victims: Victims,
    /// The values in registers, in the order of their next uses.
    held: BTreeSet<(Position, Temp)>,
    /// Each value's key in `held`, or [`NEVER`].
    next_use: TempMap<Position>,
    held_size: i32,
    /// For each open loop, from the outermost on.
    loop_starts: Vec<Position>,
}

impl Chooser<'_> {
    /// Turns what was held after the previous block into what is held at the start of this one.
    fn enter(&mut self, block: BlockId, phis: &[Instruction], start: Position) {
        let live_in = self.live.map(|live| &live.live_in[block]);
        let live_until = &self.survey.lifetimes.live_until;
        let is_live = |temp: Temp| match live_in {
            Some(live_in) => live_in.binary_search(&temp).is_ok(),
            None => live_until[temp.id()] >= start,
        };
        let mut stale = Vec::new();
        for &(next_use, temp) in &self.held {
            // What was due before here has been passed without being read, so it needs a new key.
            if next_use < start || !is_live(temp) || self.is_spilled(temp) {
                stale.push(temp);
            }
        }
        for &temp in &stale {
            self.release(temp);
        }

        let mut arriving: Vec<Temp> = match live_in {
            Some(live_in) => live_in.to_vec(),
            None => stale.into_iter().filter(|&temp| is_live(temp)).collect(),
        };
        // Only exact liveness sets the `dead` flags.
        for phi in phis.iter().filter(|phi| live_in.is_none() || !phi.definitions[0].dead) {
            arriving.extend(phi.result());
        }
        for temp in arriving {
            if temp.is_vgpr() == self.is_vgpr && !self.is_spilled(temp) && !self.is_held(temp) {
                self.hold(temp, start);
            }
        }
        self.make_room(0, start);
    }

    /// Makes room for what the instruction reads and writes.
    fn step_over(&mut self, instr: &Instruction, position: Position, block_end: Position) {
        // Its temporaries in this file, each with whether exact liveness says that it ends here.
        let mut touched = SmallVec::<[(Temp, bool); 8]>::new();
        let operands = instr.operands.iter().map(|&operand| (operand, operand.kill));
        let results = instr.definitions.iter().map(|result| (result.read(), result.dead));
        for (value, is_last) in operands.chain(results) {
            if let Some(temp) = value.temp()
                && temp.is_vgpr() == self.is_vgpr
                && value.reg != Some(Reg::SCC)
            {
                touched.push((temp, is_last));
            }
        }

        // They leave the set for a moment, so that none of them is chosen.
        let mut needed = 0;
        for &(temp, _) in &touched {
            self.release(temp);
            needed += temp.size() as i32;
        }
        self.make_room(needed, position);

        for (temp, is_last) in touched {
            let ends = match self.live {
                Some(_) => is_last,
                None => self.survey.lifetimes.live_until[temp.id()] <= position,
            };
            // A reloaded value stays only for a use in its own block.
            let may_stay =
                !self.is_spilled(temp) || self.survey.next_use(temp, position + 1) <= block_end;
            if !ends && may_stay {
                self.hold(temp, position + 1);
            }
        }
    }

    fn is_held(&self, temp: Temp) -> bool {
        self.next_use[temp.id()] != NEVER
    }

    fn is_spilled(&self, temp: Temp) -> bool {
        self.victims.spilled_from[temp.id()] != NEVER
    }

    fn hold(&mut self, temp: Temp, from: Position) {
        let next_use = self.survey.next_use(temp, from);
        self.next_use[temp.id()] = next_use;
        if self.held.insert((next_use, temp)) {
            self.held_size += temp.size() as i32;
        }
    }

    fn release(&mut self, temp: Temp) {
        let next_use = std::mem::replace(&mut self.next_use[temp.id()], NEVER);
        if self.held.remove(&(next_use, temp)) {
            self.held_size -= temp.size() as i32;
        }
    }

    fn make_room(&mut self, needed: i32, position: Position) {
        while self.held_size + needed > self.limit {
            let Some(&(_, victim)) = self.held.last() else { return };
            self.release(victim);
            // A value from before a loop cannot be in a register in one part of it and not in
            // another.
            let defined_at = self.survey.lifetimes.defined_at[victim.id()];
            let outermost_loop = self.loop_starts.iter().find(|&&start| start > defined_at);
            let from = outermost_loop.copied().unwrap_or(position);
            let spilled_from = &mut self.victims.spilled_from[victim.id()];
            *spilled_from = from.min(*spilled_from);
            self.victims.evictions.push((victim, position));
        }
    }
}
