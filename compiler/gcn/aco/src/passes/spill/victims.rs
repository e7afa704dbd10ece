//! Chooses what to spill: wherever registers run out, the value whose next use is furthest away.
//!
//! It walks the blocks in order with the set of the values that are in registers, and changes
//! nothing yet.

use std::collections::BTreeSet;

use core_listing::decision::{Criterion, Eviction};
use gcn_isa::Reg;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::survey::{Survey, first_from};
use crate::analysis::lifetimes::Position;
use crate::analysis::liveness::Liveness;
use crate::{BlockId, BlockKind, Instruction, Operand, Program, Temp, TempMap};

pub const NEVER: Position = Position::MAX;

/// When the values of one file lose their registers.
pub struct Victims {
    /// For each temporary, the position from which it must be reloaded, or [`NEVER`].
    pub spilled_from: TempMap<Position>,
    /// Why each was first chosen.
    pub reasons: FxHashMap<Temp, Eviction>,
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
        victims: Victims {
            spilled_from: program.temps.map(NEVER),
            reasons: FxHashMap::default(),
            evictions: Vec::new(),
        },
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
        self.make_room(0, start, start);
    }

    /// Makes room for what the instruction reads, and then for what it writes. The values that it
    /// needs leave the set for a moment, so that none of them is chosen.
    fn step_over(&mut self, instr: &Instruction, position: Position, block_end: Position) {
        let needs = Needs::of(instr, self.is_vgpr);
        for &(temp, _) in &needs.operands {
            self.release(temp);
        }
        // The allocator copies an operand that the result would overwrite while it is needed.
        let overwritten = instr.tied_operand().filter(|_| instr.loses_tied_operand());
        let copied = overwritten.and_then(|index| instr.operands[index].temp());
        let copy_size = copied.filter(|temp| temp.is_vgpr() == self.is_vgpr).map_or(0, Temp::size);
        self.make_room(needs.while_reading + copy_size as i32, position, position);
        for &(temp, is_last) in &needs.operands {
            self.hold_on(temp, is_last, position, block_end);
        }
        // An operand that has been read can give its registers to a result.
        self.make_room(needs.written, position, position + 1);
        for &(temp, is_unused) in &needs.results {
            self.hold_on(temp, is_unused, position, block_end);
        }
    }

    /// Keeps a value that the instruction at `position` has touched, if it is needed further on.
    fn hold_on(&mut self, temp: Temp, is_last: bool, position: Position, block_end: Position) {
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

    /// Frees `needed` registers for the instruction at `position`. The victims are without theirs
    /// from `gone_from` on.
    fn make_room(&mut self, needed: i32, position: Position, gone_from: Position) {
        while self.held_size + needed > self.limit {
            let Some(&(next_use, victim)) = self.held.last() else { return };
            let demand = self.held_size + needed;
            self.release(victim);
            if !self.is_spilled(victim) {
                let why = self.explain(victim, next_use, demand, position);
                self.victims.reasons.insert(victim, why);
            }
            // A value from before a loop cannot be in a register in one part of it and not in
            // another.
            let defined_at = self.survey.lifetimes.defined_at[victim.id()];
            let outermost_loop = self.loop_starts.iter().find(|&&start| start > defined_at);
            let from = outermost_loop.copied().unwrap_or(gone_from);
            let spilled_from = &mut self.victims.spilled_from[victim.id()];
            *spilled_from = from.min(*spilled_from);
            self.victims.evictions.push((victim, gone_from));
        }
    }

    /// `victim` has just left the set.
    fn explain(&self, victim: Temp, next_use: Position, demand: i32, now: Position) -> Eviction {
        let id_at = |position| self.survey.ids.get(position as usize).copied().unwrap_or_default();
        let is_use = self.survey.is_used_at(victim, next_use);
        Eviction {
            at: id_at(now),
            demand: demand as u32,
            room: self.limit.max(0) as u32,
            criterion: if is_use { Criterion::NextUse } else { Criterion::EndOfLoop },
            until: id_at(next_use),
            distance: next_use.saturating_sub(now),
            runner_up: self.held.last().map(|&(next_use, _)| next_use.saturating_sub(now)),
        }
    }
}

/// What one instruction asks of one file.
pub struct Needs {
    /// Each once, with whether exact liveness says that it ends here.
    operands: SmallVec<[(Temp, bool); 4]>,
    /// Each with whether it says that nothing reads it.
    results: SmallVec<[(Temp, bool); 4]>,
    while_reading: i32,
    written: i32,
}

impl Needs {
    pub fn of(instr: &Instruction, is_vgpr: bool) -> Self {
        let in_file = |value: Operand| {
            value.temp().filter(|temp| temp.is_vgpr() == is_vgpr && value.reg != Some(Reg::SCC))
        };
        let mut needs = Self {
            operands: SmallVec::new(),
            results: SmallVec::new(),
            while_reading: 0,
            written: 0,
        };
        // A phi's operands are read one at a time, in its predecessors.
        for &operand in instr.operands.iter().filter(|_| !instr.is_phi()) {
            if let Some(temp) = in_file(operand)
                && needs.operands.iter().all(|&(known, _)| known != temp)
            {
                needs.operands.push((temp, operand.kill));
                needs.while_reading += temp.size() as i32;
            }
        }
        for result in &instr.definitions {
            if let Some(temp) = in_file(result.read()) {
                needs.results.push((temp, result.dead));
                needs.written += temp.size() as i32;
            }
        }
        if instr.clobbers_early() {
            needs.while_reading += needs.written;
        }
        needs
    }

    /// The registers without which it cannot run, whatever is spilled.
    pub fn least(&self) -> i32 {
        self.while_reading.max(self.written)
    }
}
