//! A coarse liveness, as in linear-scan allocators: each temporary lives from its definition to its
//! last use, and to the end of a loop that reads it.
//!
//! [`Liveness`](super::liveness::Liveness) is exact, but lists every live value at every block.
//! This takes one walk.

use cranelift_entity::EntityRef;

use crate::{BlockId, BlockKind, BlockMap, Cfg, Demand, Program, Temp, TempMap};

/// More values than both register files hold.
const CROWD: usize = 384;

/// Counts instructions from the start of the program.
pub type Position = u32;

pub struct Lifetimes {
    /// For each block, and for the end of the program.
    pub block_starts: BlockMap<Position>,
    pub defined_at: TempMap<Position>,
    pub live_until: TempMap<Position>,
}

/// One read of a temporary. A phi reads its operand at the end of the predecessor.
pub struct Use {
    pub temp: Temp,
    pub position: Position,
    block: BlockId,
}

#[derive(Clone, Copy)]
struct Loop {
    header: BlockId,
    last_position: Position,
}

impl Lifetimes {
    pub fn new(program: &Program) -> Self {
        let mut block_starts = program.block_map(0);
        let mut defined_at = program.temps.map(0);
        let mut position = 0;
        for (id, block) in &program.blocks {
            for instr in &block.instructions {
                for result in instr.results() {
                    defined_at[result.id()] = position;
                }
                position += 1;
            }
            block_starts[id.next()] = position;
        }
        let mut lifetimes = Self { block_starts, defined_at, live_until: program.temps.map(0) };
        lifetimes.live_until = lifetimes.find_ends(program);
        lifetimes
    }

    fn find_ends(&self, program: &Program) -> TempMap<Position> {
        let loops = self.innermost_loops(program);
        let mut live_until = self.defined_at.clone();
        for Use { temp, position, block } in self.uses(program) {
            // A loop that starts after the definition reads the value again in each iteration.
            let mut needed_until = position;
            let mut around = loops[block];
            while let Some(enclosing) = around
                && self.block_starts[enclosing.header] > self.defined_at[temp.id()]
            {
                needed_until = enclosing.last_position;
                around = loops[enclosing.header.previous()];
            }
            live_until[temp.id()] = live_until[temp.id()].max(needed_until);
        }
        live_until
    }

    fn innermost_loops(&self, program: &Program) -> BlockMap<Option<Loop>> {
        let mut innermost = program.block_map(None);
        let mut open = Vec::new();
        for (id, block) in &program.blocks {
            let is_header = block.is(BlockKind::LOOP_HEADER);
            open.truncate(block.loop_depth as usize - usize::from(is_header));
            if is_header {
                let last_position = self.block_starts[program.loop_exit(id)] - 1;
                open.push(Loop { header: id, last_position });
            }
            innermost[id] = open.last().copied();
        }
        innermost
    }

    /// The position of the block's last instruction.
    pub fn end_of(&self, block: BlockId) -> Position {
        self.block_starts[block.next()].saturating_sub(1)
    }

    pub fn uses(&self, program: &Program) -> Vec<Use> {
        let mut uses = Vec::new();
        for (id, block) in &program.blocks {
            for (position, instr) in (self.block_starts[id]..).zip(&block.instructions) {
                for (edge, operand) in instr.operands.iter().enumerate() {
                    let Some(temp) = operand.temp() else { continue };
                    if instr.is_phi() {
                        let pred = block.preds(Cfg::of_phi(instr))[edge];
                        uses.push(Use { temp, position: self.end_of(pred), block: pred });
                    } else {
                        uses.push(Use { temp, position, block: id });
                    }
                }
            }
        }
        uses
    }

    /// No less than the registers that any instruction needs.
    pub fn peak(&self, program: &Program) -> Demand {
        let mut freed_at = vec![Demand::default(); program.instruction_count()];
        let mut live = Demand::default();
        let mut peak = Demand::default();
        for (position, instr) in program.instructions().enumerate() {
            for result in instr.results() {
                live += result;
                freed_at[self.live_until[result.id()] as usize] += result;
            }
            peak = peak.max(live);
            live -= freed_at[position];
        }
        peak
    }
}

/// Whether so many values live through so many blocks that exact liveness would cost the square of
/// the program's size.
pub fn is_crowded(program: &Program) -> bool {
    let block_count = program.blocks.len();
    if block_count <= CROWD {
        return false;
    }
    let mut block_at = Vec::new();
    for (id, block) in &program.blocks {
        block_at.extend(std::iter::repeat_n(id, block.instructions.len()));
    }

    // The sizes that the live-in sets would have, all together.
    let lifetimes = Lifetimes::new(program);
    let mut total_live_in = 0_u64;
    for (temp, &start) in lifetimes.defined_at.iter() {
        let first = block_at[start as usize];
        let last = block_at[lifetimes.live_until[temp] as usize];
        total_live_in += (last.index() - first.index()) as u64;
    }
    total_live_in > CROWD as u64 * block_count as u64
}
