//! The instructions that read and write a lane's scratch memory, for large arrays and for spills.

use base::InstrId;
use r600_isa::{CfOp, DataFormat, Fetch, Format, MemoryWrite, ScratchRead};

use crate::ir::{Instr, Op, Reg, Spaces, Src};

/// The most vec4s that the instructions' fields can address.
pub const MAX_ROWS: u32 = 4096;

/// The hardware clamps an index to this; the compiler has clamped it to its array already.
const LAST_ROW: u16 = MAX_ROWS as u16 - 1;

/// Reads the vec4 at `row` plus `index`.
pub fn read(id: InstrId, row: u32, index: Option<Src>, dsts: [Option<Reg>; 4]) -> Instr {
    let read = ScratchRead {
        element_size: 3,
        uncached: true,
        indexed: index.is_some(),
        format: Format { data: DataFormat::WORDS[3], number: 1, ..Format::default() },
        array_base: row as u16,
        array_size: LAST_ROW,
        ..ScratchRead::default()
    };
    Instr { reads: Spaces::SCRATCH, ..Instr::new(id, Op::Fetch(Fetch::Scratch(read)), &dsts, index.as_slice()) }
}

/// Writes those components of the vec4 at `row` plus `index` that `data` has.
pub fn write(id: InstrId, row: u32, index: Option<Src>, data: [Src; 4]) -> Instr {
    let write = MemoryWrite {
        op: CfOp::MemScratch,
        array_base: row as u16,
        indexed: index.is_some(),
        acknowledge: true,
        element_size: 3,
        array_size: LAST_ROW,
        ..MemoryWrite::default()
    };
    let mut instr = Instr { writes: Spaces::SCRATCH, ..Instr::new(id, Op::Memory(write), &[], &data) };
    instr.srcs.extend(index);
    instr
}
