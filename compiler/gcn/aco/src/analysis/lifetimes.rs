//! A coarse liveness: each temporary lives from its definition to its last use, and to the end of a loop that reads it.
//!
//! [`Liveness`](super::liveness::Liveness) is exact, but lists every live value at every block. This takes one walk.

use crate::{BlockId, BlockKind, Cfg, Demand, Program, Temp};

/// More values than both register files hold.
const CROWD: u64 = 384;

/// Places count instructions from the start of the program.
pub struct Lifetimes {
    /// For each block, and for the end of the program.
    pub block_starts: Vec<u32>,
    pub defined_at: Vec<u32>,
    pub live_until: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Loop {
    header: BlockId,
    last_place: u32,
}

impl Lifetimes {
    pub fn new(program: &Program) -> Self {
        let mut block_starts = vec![0];
        for block in &program.blocks {
            block_starts
                .push(block_starts[block_starts.len() - 1] + block.instructions.len() as u32);
        }
        let places = vec![0; program.temps.count()];
        let mut lifetimes = Self { block_starts, defined_at: places.clone(), live_until: places };
        for (place, instr) in (0..).zip(program.instructions()) {
            instr.results().for_each(|result| lifetimes.defined_at[result.index()] = place);
        }
        lifetimes.live_until.clone_from(&lifetimes.defined_at);
        let (loops, mut uses) = (lifetimes.innermost_loops(program), Vec::new());
        for block in program.block_ids() {
            uses.extend(lifetimes.uses_in(program, block));
            for (temp, place, reader) in uses.drain(..) {
                let around = std::iter::successors(loops[reader.index()], |open| {
                    loops[open.header.index() - 1]
                });
                let defined_at = lifetimes.defined_at[temp.index()];
                let repeated = around
                    .take_while(|open| lifetimes.block_starts[open.header.index()] > defined_at)
                    .last();
                let until = &mut lifetimes.live_until[temp.index()];
                *until = repeated.map_or(place, |open| open.last_place).max(*until);
            }
        }
        lifetimes
    }

    fn innermost_loops(&self, program: &Program) -> Vec<Option<Loop>> {
        let mut open: Vec<Loop> = Vec::new();
        let innermost = program.block_ids().map(|block| {
            let is_header = program[block].is(BlockKind::LOOP_HEADER);
            open.truncate(program[block].loop_depth as usize - usize::from(is_header));
            if is_header {
                open.push(Loop {
                    header: block,
                    last_place: self.block_starts[program.loop_exit(block).index()] - 1,
                });
            }
            open.last().copied()
        });
        innermost.collect()
    }

    pub fn end_of(&self, block: BlockId) -> u32 {
        self.block_starts[block.index() + 1].saturating_sub(1)
    }

    /// What the block reads, at which place and in which block. A phi reads its operand at the end of the predecessor.
    pub fn uses_in(
        &self,
        program: &Program,
        block: BlockId,
    ) -> impl Iterator<Item = (Temp, u32, BlockId)> {
        (self.block_starts[block.index()]..).zip(&program[block].instructions).flat_map(
            move |(place, instr)| {
                instr.operands.iter().enumerate().filter_map(move |(edge, operand)| {
                    let pred =
                        instr.is_phi().then(|| program[block].preds(Cfg::of_phi(instr))[edge]);
                    Some((
                        operand.temp()?,
                        pred.map_or(place, |pred| self.end_of(pred)),
                        pred.unwrap_or(block),
                    ))
                })
            },
        )
    }

    /// No less than the registers that any instruction needs.
    pub fn peak(&self, program: &Program) -> Demand {
        let mut ending = vec![Demand::default(); self.block_starts[program.blocks.len()] as usize];
        let (mut live, mut peak) = (Demand::default(), Demand::default());
        for (place, instr) in program.instructions().enumerate() {
            for result in instr.results() {
                live += result;
                ending[self.live_until[result.index()] as usize] += result;
            }
            peak = peak.max(live);
            live -= ending[place];
        }
        peak
    }
}

/// Whether so many values live through so many blocks that exact liveness would cost the square of the program's size.
pub fn is_crowded(program: &Program) -> bool {
    let blocks = program.blocks.len() as u64;
    if blocks <= CROWD {
        return false;
    }
    let lifetimes = Lifetimes::new(program);
    let places_of =
        |(block, ends): (u32, &[u32; 2])| std::iter::repeat_n(block, (ends[1] - ends[0]) as usize);
    let block_at: Vec<u32> =
        (0..).zip(lifetimes.block_starts.array_windows()).flat_map(places_of).collect();
    let block_of = |place: &u32| u64::from(block_at[*place as usize]);
    let ranges = lifetimes.defined_at.iter().zip(&lifetimes.live_until);
    ranges.map(|(first, last)| block_of(last) - block_of(first)).sum::<u64>() > CROWD * blocks
}
