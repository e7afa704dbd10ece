//! Which temporaries are live where, and how many registers that takes.
//!
//! A VGPR is live along the logical graph and an SGPR along the linear one. A phi reads its operand at the end of the
//! predecessor.

use smallvec::SmallVec;

use super::dataflow::sweep_backwards;
use super::per_block::PerBlock;
use crate::{BlockId, Cfg, Demand, Instruction, Op, Program, Pseudo, Temp};

/// Sorted. Most are small, and a program has two for each block.
pub type TempSet = SmallVec<[Temp; 14]>;

pub struct Liveness {
    /// For each block. The results of its phis are not included.
    pub live_in: Vec<TempSet>,
    pub live_out: Vec<TempSet>,
    /// For each instruction of each block, the registers needed while it runs.
    pub demand: PerBlock<Demand>,
    pub peak: Demand,
}

impl Liveness {
    /// Also sets the `kill` flag of operands and the `dead` flag of definitions.
    pub fn new(program: &mut Program) -> Self {
        let (live_in, live_out) = solve(program);
        let mut live_in_block = vec![u32::MAX; program.temps.count()];
        let mut peak = Demand::default();
        let mut demand = PerBlock::default();
        for (index, block) in program.blocks.iter_mut().enumerate() {
            let mut live = LiveSet {
                stamps: &mut live_in_block,
                block: index as u32,
                demand: Demand::default(),
            };
            for &temp in &live_out[index] {
                live.insert(temp);
            }
            let needs =
                demand.push(std::iter::repeat_n(Demand::default(), block.instructions.len()));
            for (instr, need) in block.instructions.iter_mut().zip(needs).rev() {
                *need = live.step_back(instr);
                peak = peak.max(*need);
            }
        }
        Self { live_in, live_out, demand, peak }
    }
}

struct LiveSet<'a> {
    /// A temporary is in the set when its stamp is the current block.
    stamps: &'a mut [u32],
    block: u32,
    demand: Demand,
}

impl LiveSet<'_> {
    fn contains(&self, temp: Temp) -> bool {
        self.stamps[temp.index()] == self.block
    }

    fn insert(&mut self, temp: Temp) {
        if !self.contains(temp) {
            self.stamps[temp.index()] = self.block;
            self.demand += temp;
        }
    }

    fn step_back(&mut self, instr: &mut Instruction) -> Demand {
        let (is_phi, is_split) =
            (instr.is_phi(), matches!(instr.op, Op::Pseudo(Pseudo::SplitVector)));
        let mut after = self.demand;
        for definition in &mut instr.definitions {
            let Some(temp) = definition.temp() else { continue };
            definition.dead = !self.contains(temp);
            if definition.dead && !is_split && !is_phi {
                after += temp;
            } else if !definition.dead && !is_phi {
                self.stamps[temp.index()] = u32::MAX;
                self.demand -= temp;
            }
        }
        if is_phi {
            return after;
        }
        let through = self.demand;
        let (operands, mut any_dies) = (&mut instr.operands[..], false);
        for operand in operands.iter_mut() {
            operand.kill = operand.temp().is_some_and(|temp| !self.contains(temp));
            any_dies |= operand.kill;
        }
        if any_dies {
            operands.iter().filter_map(|operand| operand.temp()).for_each(|temp| self.insert(temp));
        }
        if instr.clobbers_early() {
            after + (self.demand - through)
        } else {
            after.max(self.demand)
        }
    }
}

/// The live-in and live-out sets, by iterating from the last block until nothing changes.
fn solve(program: &Program) -> (Vec<TempSet>, Vec<TempSet>) {
    let count = program.blocks.len();
    let (mut live_in, mut live_out) = (vec![TempSet::new(); count], vec![TempSet::new(); count]);
    if count == 1 {
        return (live_in, live_out);
    }
    let mut defined_in = vec![BlockId(u32::MAX); program.temps.count()];
    for block in program.block_ids() {
        let mut read = TempSet::new();
        for instr in &program[block].instructions {
            if instr.is_phi() {
                let edges = instr.operands.iter().zip(program[block].preds(Cfg::of_phi(instr)));
                edges.for_each(|(operand, pred)| live_out[pred.index()].extend(operand.temp()));
            } else {
                read.extend(instr.sources().filter(|temp| defined_in[temp.index()] != block));
            }
            instr.results().for_each(|temp| defined_in[temp.index()] = block);
        }
        live_in[block.index()] = read;
    }
    for set in live_in.iter_mut().chain(&mut live_out) {
        set.sort_unstable();
        set.dedup();
    }
    let mut spare = Vec::new();
    sweep_backwards(program, |block, stale| {
        let passing = live_out[block.index()]
            .iter()
            .copied()
            .filter(|temp| defined_in[temp.index()] != block);
        unite(&mut live_in[block.index()], passing, &mut spare);
        for cfg in Cfg::BOTH {
            for pred in program[block].preds(cfg) {
                let flowing =
                    live_in[block.index()].iter().copied().filter(|&temp| Cfg::of(temp) == cfg);
                stale[pred.index()] |= unite(&mut live_out[pred.index()], flowing, &mut spare);
            }
        }
    });
    (live_in, live_out)
}

/// Adds sorted temporaries to a sorted set. True if it grew.
fn unite(set: &mut TempSet, added: impl Iterator<Item = Temp>, merged: &mut Vec<Temp>) -> bool {
    merged.clear();
    let mut rest = set.as_slice();
    for temp in added {
        while let Some((&first, later)) = rest.split_first().filter(|(first, _)| **first <= temp) {
            merged.extend((first < temp).then_some(first));
            rest = later;
        }
        merged.push(temp);
    }
    merged.extend_from_slice(rest);
    let grew = merged.len() > set.len();
    if grew {
        set.clear();
        set.extend_from_slice(merged);
    }
    grew
}
