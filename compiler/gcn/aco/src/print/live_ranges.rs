//! Turns the liveness analysis into ranges of a listing's lines.

use core_listing::{LiveRange, Pressure};

use super::HEADER_LINES;
use crate::analysis::liveness::Liveness;
use crate::{Demand, Instruction, Program, Pseudo, Temp, TempMap};

/// `program` has the flags that the analysis set. Its first block is listed from `first_line` on.
pub fn live_ranges(program: &Program, liveness: &Liveness, first_line: u32) -> Vec<LiveRange> {
    let mut ranges = Ranges {
        by_temp: program.temps.map(LiveRange::default()),
        live_since: program.temps.map(None),
        opened_in_block: Vec::new(),
    };
    let mut line = first_line;
    for (id, block) in &program.blocks {
        let block_top = line;
        for &temp in &liveness.live_in[id] {
            ranges.open(temp, block_top);
        }
        line += HEADER_LINES;
        for instr in &block.instructions {
            ranges.step_over(instr, line, block_top);
            line += 1;
        }
        for temp in std::mem::take(&mut ranges.opened_in_block) {
            ranges.close(temp, line);
        }
    }
    let all = ranges.by_temp.values_mut().map(std::mem::take);
    all.filter(|range| !range.lines.is_empty()).collect()
}

pub fn pressure(demand: Demand) -> Pressure {
    Pressure { vector: demand.vgprs as u32, scalar: demand.sgprs as u32 }
}

struct Ranges {
    by_temp: TempMap<LiveRange>,
    /// For each temporary that is live, the line since which it has been.
    live_since: TempMap<Option<u32>>,
    opened_in_block: Vec<Temp>,
}

impl Ranges {
    fn step_over(&mut self, instr: &Instruction, line: u32, block_top: u32) {
        // A phi reads at the end of a predecessor.
        if !instr.is_phi() {
            let end = if instr.clobbers_early() { line + 1 } else { line };
            for temp in instr.killed_sources() {
                self.close(temp, end);
            }
        }
        for definition in &instr.definitions {
            let Some(temp) = definition.temp() else { continue };
            // All of a block's phis write at once.
            self.open(temp, if instr.is_phi() { block_top } else { line });
            // A result that nothing reads needs registers just while it is written.
            if definition.dead {
                let is_written = !instr.is_phi() && !instr.is(Pseudo::SplitVector);
                self.close(temp, if is_written { line + 1 } else { block_top });
            }
        }
    }

    fn open(&mut self, temp: Temp, line: u32) {
        let range = &mut self.by_temp[temp.id()];
        range.value = temp.id().as_u32();
        range.size = pressure(temp.into());
        self.live_since[temp.id()] = Some(line);
        self.opened_in_block.push(temp);
    }

    fn close(&mut self, temp: Temp, line: u32) {
        if let Some(since) = self.live_since[temp.id()].take() {
            self.by_temp[temp.id()].extend(since..line);
        }
    }
}
