//! Chooses what to spill: wherever registers run out, the value whose next use is furthest away.

use std::collections::BTreeSet;

use gcn_isa::Reg;

use super::survey::{Survey, first_from};
use crate::analysis::liveness::Liveness;
use crate::{BlockId, BlockKind, Instruction, Program, Temp};

pub const NEVER: u32 = u32::MAX;

/// When the values of one file lose their registers.
pub struct Victims {
    /// For each temporary, the place from which it must be reloaded, or [`NEVER`].
    pub spilled_from: Vec<u32>,
    /// Each place at which a value, or a reloaded copy of it, makes room for others. Sorted.
    evictions: Vec<(Temp, u32)>,
}

impl Victims {
    /// Whether a copy that was reloaded at one place can stay until a later one in the same block.
    pub fn survives(&self, temp: Temp, reloaded: u32, until: u32) -> bool {
        first_from(&self.evictions, temp, reloaded + 1).is_none_or(|eviction| eviction > until)
    }
}

/// Without exact liveness, a value keeps its register for all its lifetime, also on paths that do not need it.
pub fn choose(
    program: &Program,
    live: Option<&Liveness>,
    survey: &Survey,
    is_vgpr: bool,
    limit: i32,
) -> Victims {
    let victims =
        Victims { spilled_from: vec![NEVER; program.temps.count()], evictions: Vec::new() };
    let (keys, held, loop_starts) =
        (vec![NEVER; program.temps.count()], BTreeSet::new(), Vec::new());
    let mut chooser =
        Chooser { survey, live, is_vgpr, limit, victims, keys, held, size: 0, loop_starts };
    for (id, block) in program.block_ids().zip(&program.blocks) {
        let start = survey.lifetimes.block_starts[id.index()];
        chooser
            .loop_starts
            .truncate(block.loop_depth as usize - usize::from(block.is(BlockKind::LOOP_HEADER)));
        chooser.loop_starts.extend(block.is(BlockKind::LOOP_HEADER).then_some(start));
        if live.is_some_and(|live| {
            live.demand[id].iter().all(|demand| demand.in_file(is_vgpr) <= limit)
        }) {
            continue;
        }
        chooser.enter(id, block.phis(), start);
        for (place, instr) in (start..).zip(&block.instructions).skip(block.phi_count()) {
            chooser.pass(instr, place, survey.lifetimes.end_of(id));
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
    /// The values in registers by their next use, which `keys` repeats for each (and is [`NEVER`] for the rest), and their total size.
    held: BTreeSet<(u32, Temp)>,
    keys: Vec<u32>,
    size: i32,
    loop_starts: Vec<u32>,
}

impl Chooser<'_> {
    fn enter(&mut self, block: BlockId, phis: &[Instruction], start: u32) {
        let live_in = self.live.map(|live| &live.live_in[block.index()][..]);
        let is_live = |temp: Temp| match live_in {
            Some(live_in) => live_in.binary_search(&temp).is_ok(),
            None => self.survey.lifetimes.live_until[temp.index()] >= start,
        };
        // What is due before here has been passed without being read, so it needs another place in the order.
        let is_stale =
            |&&(key, temp): &&(u32, Temp)| key < start || !is_live(temp) || self.is_spilled(temp);
        let stale: Vec<Temp> = self.held.iter().filter(is_stale).map(|&(_, temp)| temp).collect();
        let arriving = live_in.map_or_else(
            || stale.iter().copied().filter(|&temp| is_live(temp)).collect(),
            <[_]>::to_vec,
        );
        stale.into_iter().for_each(|temp| self.release(temp));
        let phis = phis
            .iter()
            .filter(|phi| live_in.is_none() || !phi.definitions[0].dead)
            .filter_map(Instruction::result);
        for temp in arriving.into_iter().chain(phis) {
            if temp.is_vgpr() == self.is_vgpr && !self.is_spilled(temp) && !self.is_held(temp) {
                self.hold(temp, start);
            }
        }
        self.make_room(0, start);
    }

    /// Makes room for what the instruction reads and writes. A reloaded value stays only for a use in its own block.
    fn pass(&mut self, instr: &Instruction, place: u32, block_end: u32) {
        let operands =
            instr.operands.iter().map(|operand| (operand.temp(), operand.reg, operand.kill));
        let results =
            instr.definitions.iter().map(|result| (result.temp(), result.reg, result.dead));
        let is_vgpr = self.is_vgpr;
        let touched = operands.chain(results).filter_map(|(temp, reg, ends)| {
            Some((temp.filter(|temp| temp.is_vgpr() == is_vgpr && reg != Some(Reg::SCC))?, ends))
        });
        touched.clone().for_each(|(temp, _)| self.release(temp));
        self.make_room(touched.clone().map(|(temp, _)| temp.size() as i32).sum(), place);
        for (temp, ends) in touched {
            let ends = if self.live.is_some() {
                ends
            } else {
                self.survey.lifetimes.live_until[temp.index()] <= place
            };
            if !ends
                && (!self.is_spilled(temp) || self.survey.next_use(temp, place + 1) <= block_end)
            {
                self.hold(temp, place + 1);
            }
        }
    }

    fn is_held(&self, temp: Temp) -> bool {
        self.keys[temp.index()] != NEVER
    }

    fn is_spilled(&self, temp: Temp) -> bool {
        self.victims.spilled_from[temp.index()] != NEVER
    }

    fn hold(&mut self, temp: Temp, from: u32) {
        self.keys[temp.index()] = self.survey.next_use(temp, from);
        self.size +=
            i32::from(self.held.insert((self.keys[temp.index()], temp))) * temp.size() as i32;
    }

    fn release(&mut self, temp: Temp) {
        let key = std::mem::replace(&mut self.keys[temp.index()], NEVER);
        self.size -= i32::from(self.held.remove(&(key, temp))) * temp.size() as i32;
    }

    fn make_room(&mut self, needed: i32, place: u32) {
        while self.size + needed > self.limit {
            let Some(&(_, victim)) = self.held.last() else { return };
            self.release(victim);
            // A value from before a loop cannot be in a register in one part of it and not in another.
            let outermost = self
                .loop_starts
                .iter()
                .find(|&&start| start > self.survey.lifetimes.defined_at[victim.index()]);
            let spilled_from = &mut self.victims.spilled_from[victim.index()];
            *spilled_from = outermost.copied().unwrap_or(place).min(*spilled_from);
            self.victims.evictions.push((victim, place));
        }
    }
}
