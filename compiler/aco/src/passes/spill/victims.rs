//! Chooses what to spill: wherever registers run out, the value whose next use is furthest away.

use std::collections::BTreeSet;

use gcn_isa::Reg;

use crate::analysis::liveness::Liveness;
use crate::{BlockId, BlockKind, Cfg, Program, Pseudo, Temp};

pub const NEVER: u32 = u32::MAX;

/// Where each temporary is defined and used, counting instructions from the start of the program.
pub struct Survey {
    /// For each block, and for the end of the program.
    pub block_starts: Vec<u32>,
    pub defined_at: Vec<u32>,
    /// The last place at which it is live.
    pub live_until: Vec<u32>,
    /// Only code that lanes run defines and uses it, so it could live in a VGPR just as well.
    pub is_logical: Vec<bool>,
    /// Sorted by temporary, then by place. A phi uses its operand at the end of the predecessor.
    uses: Vec<(Temp, u32)>,
}

impl Survey {
    pub fn new(program: &Program, live: &Liveness) -> Self {
        let mut block_starts = vec![0];
        program.blocks.iter().for_each(|block| {
            block_starts.push(block_starts[block_starts.len() - 1] + block.instructions.len() as u32)
        });
        let count = program.temps.count();
        let (defined_at, live_until, is_logical) = (vec![0; count], vec![0; count], vec![true; count]);
        let mut survey = Self { block_starts, defined_at, live_until, is_logical, uses: Vec::new() };
        for (id, block) in program.block_ids().zip(&program.blocks) {
            let mut in_logical_part = false;
            for (place, instr) in (survey.block_starts[id.index()]..).zip(&block.instructions) {
                in_logical_part = instr.is(Pseudo::LogicalStart) || (in_logical_part && !instr.is(Pseudo::LogicalEnd));
                instr.results().for_each(|result| survey.defined_at[result.index()] = place);
                for (edge, source) in
                    instr.operands.iter().enumerate().filter_map(|(edge, operand)| Some((edge, operand.temp()?)))
                {
                    let place =
                        if instr.is_phi() { survey.end_of(block.preds(Cfg::of_phi(instr))[edge]) } else { place };
                    survey.uses.push((source, place));
                }
                for temp in instr.results().chain(instr.sources()) {
                    survey.is_logical[temp.index()] &= in_logical_part && !instr.writes_exec();
                    survey.live_until[temp.index()] = place;
                }
            }
            let end = survey.end_of(id);
            live.live_out[id.index()].iter().for_each(|temp| survey.live_until[temp.index()] = end);
        }
        survey.uses.sort_unstable();
        survey
    }

    pub fn end_of(&self, block: BlockId) -> u32 {
        self.block_starts[block.index() + 1].saturating_sub(1)
    }

    /// A value with no later use is needed again only when its loop repeats.
    fn next_use(&self, temp: Temp, from: u32) -> u32 {
        let next = self.uses.get(self.uses.partition_point(|&known| known < (temp, from)));
        next.filter(|(used, _)| *used == temp).map_or(self.live_until[temp.index()].max(from), |&(_, place)| place)
    }
}

/// For each temporary of one file, the place from which it is no longer in registers, or [`NEVER`].
pub fn choose(program: &Program, live: &Liveness, survey: &Survey, is_vgpr: bool, limit: i32) -> Vec<u32> {
    let (spilled_from, keys) = (vec![NEVER; program.temps.count()], vec![0; program.temps.count()]);
    let mut chooser =
        Chooser { survey, limit, spilled_from, keys, held: BTreeSet::new(), size: 0, loop_starts: Vec::new() };
    for (id, block) in program.block_ids().zip(&program.blocks) {
        let start = survey.block_starts[id.index()];
        chooser.loop_starts.truncate(block.loop_depth as usize - usize::from(block.is(BlockKind::LOOP_HEADER)));
        chooser.loop_starts.extend(block.is(BlockKind::LOOP_HEADER).then_some(start));
        if live.demand[id.index()].iter().all(|demand| demand.in_file(is_vgpr) <= limit) {
            continue;
        }
        (chooser.held, chooser.size) = (BTreeSet::new(), 0);
        let in_file = |temp: &Temp| temp.is_vgpr() == is_vgpr;
        let phis = block.phis().iter().filter(|phi| !phi.definitions[0].dead).filter_map(|phi| phi.result());
        live.live_in[id.index()].iter().copied().chain(phis).filter(in_file).for_each(|temp| chooser.hold(temp, start));
        chooser.make_room(0, start);
        for (place, instr) in (start..).zip(&block.instructions).skip(block.phi_count()) {
            let operands = || {
                instr
                    .operands
                    .iter()
                    .filter(|operand| operand.reg != Some(Reg::SCC))
                    .filter_map(|operand| Some((operand.temp().filter(in_file)?, operand.kill)))
            };
            let results = || {
                instr
                    .definitions
                    .iter()
                    .filter(|result| result.reg != Some(Reg::SCC))
                    .filter_map(|result| Some((result.temp().filter(in_file)?, result.dead)))
            };
            operands().for_each(|(temp, _)| chooser.release(temp));
            chooser.make_room(operands().chain(results()).map(|(temp, _)| temp.size() as i32).sum(), place);
            operands().chain(results()).filter(|(_, ends)| !ends).for_each(|(temp, _)| chooser.hold(temp, place + 1));
        }
    }
    chooser.spilled_from
}

struct Chooser<'a> {
    survey: &'a Survey,
    limit: i32,
    spilled_from: Vec<u32>,
    /// The values in registers by their next use, which `keys` repeats for each temporary, and their total size.
    held: BTreeSet<(u32, Temp)>,
    keys: Vec<u32>,
    size: i32,
    loop_starts: Vec<u32>,
}

impl Chooser<'_> {
    fn hold(&mut self, temp: Temp, from: u32) {
        if self.spilled_from[temp.index()] == NEVER {
            self.keys[temp.index()] = self.survey.next_use(temp, from);
            self.size += i32::from(self.held.insert((self.keys[temp.index()], temp))) * temp.size() as i32;
        }
    }

    fn release(&mut self, temp: Temp) {
        self.size -= i32::from(self.held.remove(&(self.keys[temp.index()], temp))) * temp.size() as i32;
    }

    fn make_room(&mut self, needed: i32, place: u32) {
        while self.size + needed > self.limit {
            let Some((_, victim)) = self.held.pop_last() else { return };
            self.size -= victim.size() as i32;
            // A value from before a loop cannot be in a register in one part of it and not in another.
            let outermost = self.loop_starts.iter().find(|&&start| start > self.survey.defined_at[victim.index()]);
            self.spilled_from[victim.index()] = outermost.copied().unwrap_or(place);
        }
    }
}
