//! Turns the liveness analysis into ranges of a listing's lines.

use core_listing::{LiveRange, Pressure};

use crate::analysis::liveness::Liveness;
use crate::{Program, Pseudo, Temp};

struct Ranges {
    by_temp: Vec<LiveRange>,
    /// For each temporary that is live, the line since which it has been.
    since: Vec<Option<u32>>,
    opened: Vec<Temp>,
}

impl Ranges {
    fn open(&mut self, temp: Temp, line: u32) {
        let size = temp.size() as u32;
        let range = &mut self.by_temp[temp.index()];
        range.value = temp.id();
        range.size = if temp.is_vgpr() {
            Pressure { vector: size, scalar: 0 }
        } else {
            Pressure { vector: 0, scalar: size }
        };
        self.since[temp.index()] = Some(line);
        self.opened.push(temp);
    }

    fn close(&mut self, temp: Temp, line: u32) {
        if let Some(since) = self.since[temp.index()].take() {
            self.by_temp[temp.index()].extend(since..line);
        }
    }
}

/// `program` has the flags that the analysis set. Each of its blocks is listed as `header_lines`, then its instructions.
pub fn live_ranges(
    program: &Program,
    liveness: &Liveness,
    first_line: u32,
    header_lines: u32,
) -> Vec<LiveRange> {
    let count = program.temps.count();
    let mut ranges = Ranges {
        by_temp: vec![LiveRange::default(); count],
        since: vec![None; count],
        opened: Vec::new(),
    };
    let mut line = first_line;
    for (block, live_in) in program.blocks.iter().zip(&liveness.live_in) {
        let top = line;
        live_in.iter().for_each(|&temp| ranges.open(temp, top));
        line += header_lines;
        for instr in &block.instructions {
            // A phi reads at the end of a predecessor, and all of a block's phis write at once.
            let killed = instr.operands.iter().filter(|operand| operand.kill && !instr.is_phi());
            let end = line + u32::from(instr.clobbers_early());
            killed.filter_map(|operand| operand.temp()).for_each(|temp| ranges.close(temp, end));
            for (temp, is_dead) in
                instr.definitions.iter().filter_map(|result| Some((result.temp()?, result.dead)))
            {
                ranges.open(temp, if instr.is_phi() { top } else { line });
                // A result that nothing reads needs registers just while it is written.
                if is_dead {
                    let is_written = !instr.is_phi() && !instr.is(Pseudo::SplitVector);
                    ranges.close(temp, if is_written { line + 1 } else { top });
                }
            }
            line += 1;
        }
        std::mem::take(&mut ranges.opened).into_iter().for_each(|temp| ranges.close(temp, line));
    }
    ranges.by_temp.retain(|range| !range.lines.is_empty());
    ranges.by_temp
}
