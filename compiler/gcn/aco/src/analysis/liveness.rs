//! Which temporaries are live where, and how many registers that takes.
//!
//! A temporary is live where some path leads to a use of it. A VGPR is live along the logical graph
//! and an SGPR along the linear one. A phi reads its operand at the end of the predecessor.
//!
//! Backward dataflow finds the sets at the ends of the blocks. One more walk back through each
//! block then finds every last use.

use smallvec::SmallVec;

use super::dataflow::sweep_backwards;
use super::per_block::PerBlock;
use crate::{BlockId, BlockMap, Cfg, Demand, Instruction, Program, Pseudo, Temp, TempMap};

/// Sorted. Most are small, and a program has two for each block.
pub type TempSet = SmallVec<[Temp; 14]>;

pub struct Liveness {
    /// The results of a block's own phis are not included.
    pub live_in: BlockMap<TempSet>,
    pub live_out: BlockMap<TempSet>,
    /// For each instruction of each block, the registers needed while it runs.
    pub demand: PerBlock<Demand>,
    pub peak: Demand,
}

impl Liveness {
    /// Also sets the `kill` flag of operands and the `dead` flag of definitions.
    pub fn new(program: &mut Program) -> Self {
        let mut liveness = Self {
            live_in: program.block_map(TempSet::new()),
            live_out: program.block_map(TempSet::new()),
            demand: PerBlock::default(),
            peak: Demand::default(),
        };
        // Nothing is live at either end of a lone block.
        if program.blocks.len() > 1 {
            liveness.solve(program);
        }
        liveness.walk_blocks(program);
        liveness
    }

    fn solve(&mut self, program: &Program) {
        let defined_in = self.add_direct_uses(program);
        let mut buffer = Vec::new();
        sweep_backwards(program, |block, stale| {
            let live_out = self.live_out[block].iter().copied();
            let live_through = live_out.filter(|temp| defined_in[temp.id()] != Some(block));
            unite(&mut self.live_in[block], live_through, &mut buffer);

            for cfg in Cfg::BOTH {
                for &pred in program[block].preds(cfg) {
                    let live_in = self.live_in[block].iter().copied();
                    let along_edge = live_in.filter(|&temp| Cfg::of(temp) == cfg);
                    if unite(&mut self.live_out[pred], along_edge, &mut buffer) {
                        stale.insert(pred);
                    }
                }
            }
        });
    }

    /// Starts the sets with what each block reads from others. Returns the block that first
    /// defines each temporary. The allocator defines one again when it moves it.
    fn add_direct_uses(&mut self, program: &Program) -> TempMap<Option<BlockId>> {
        let mut defined_in = program.temps.map(None);
        for (id, block) in &program.blocks {
            for instr in &block.instructions {
                if instr.is_phi() {
                    for (operand, pred) in block.phi_edges(instr) {
                        self.live_out[pred].extend(operand.temp());
                    }
                } else {
                    let from_others =
                        instr.sources().filter(|temp| defined_in[temp.id()] != Some(id));
                    self.live_in[id].extend(from_others);
                }
                for result in instr.results() {
                    defined_in[result.id()].get_or_insert(id);
                }
            }
        }
        for set in self.live_in.values_mut().chain(self.live_out.values_mut()) {
            set.sort_unstable();
            set.dedup();
        }
        defined_in
    }

    fn walk_blocks(&mut self, program: &mut Program) {
        let mut stamps = program.temps.map(None);
        for (id, block) in &mut program.blocks {
            let mut live = LiveSet { stamps: &mut stamps, block: id, demand: Demand::default() };
            for &temp in &self.live_out[id] {
                live.insert(temp);
            }
            let zeros = std::iter::repeat_n(Demand::default(), block.instructions.len());
            let demands = self.demand.push(zeros);
            for (instr, demand) in block.instructions.iter_mut().zip(demands).rev() {
                *demand = live.step_back(instr);
                self.peak = self.peak.max(*demand);
            }
        }
    }
}

/// What is live at one point of a block.
struct LiveSet<'a> {
    /// A temporary is in the set when its stamp is the current block, so the table need not be
    /// cleared between blocks.
    stamps: &'a mut TempMap<Option<BlockId>>,
    block: BlockId,
    /// The registers that its members take.
    demand: Demand,
}

impl LiveSet<'_> {
    fn contains(&self, temp: Temp) -> bool {
        self.stamps[temp.id()] == Some(self.block)
    }

    fn insert(&mut self, temp: Temp) {
        if !self.contains(temp) {
            self.stamps[temp.id()] = Some(self.block);
            self.demand += temp;
        }
    }

    /// Moves from after `instr` to before it, sets its flags, and returns the registers needed
    /// while it runs.
    fn step_back(&mut self, instr: &mut Instruction) -> Demand {
        let is_phi = instr.is_phi();
        let is_split = instr.is(Pseudo::SplitVector);
        let mut after = self.demand;
        for definition in &mut instr.definitions {
            let Some(temp) = definition.temp() else { continue };
            definition.dead = !self.contains(temp);
            if is_phi {
                // All of a block's phis write at once, so each needs room for the others' results.
                continue;
            }
            if !definition.dead {
                self.stamps[temp.id()] = None;
                self.demand -= temp;
            } else if !is_split {
                // An unused result is written all the same, unless it is just a part of a vector.
                after += temp;
            }
        }
        if is_phi {
            return after;
        }

        let live_through = self.demand;
        // All flags come first, so that a temporary that is read twice is killed in both operands.
        for operand in &mut instr.operands {
            operand.kill = operand.temp().is_some_and(|temp| !self.contains(temp));
        }
        for temp in instr.killed_sources() {
            self.insert(temp);
        }
        let mut before = self.demand;
        // A scalar accumulator that lives on is copied first, and that file never grows.
        if instr.is_salu()
            && let Some(tied) = instr.tied_operand()
            && !instr.operands[tied].kill
        {
            before.sgprs += 1;
        }
        // So is that of a matrix product, for which the file may have no room to grow.
        if instr.multiplies_matrices() && instr.loses_tied_operand() {
            before.vgprs += instr.definitions[0].size() as i32;
        }
        // Usually the results can take the registers of the killed operands.
        if instr.clobbers_early() { after + (before - live_through) } else { after.max(before) }
    }
}

/// Adds sorted temporaries to a sorted set, using `merged` as scratch space. True if the set grew.
fn unite(set: &mut TempSet, added: impl Iterator<Item = Temp>, merged: &mut Vec<Temp>) -> bool {
    merged.clear();
    let mut rest = set.as_slice();
    for temp in added {
        while let [first, later @ ..] = rest
            && *first <= temp
        {
            if *first < temp {
                merged.push(*first);
            }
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
