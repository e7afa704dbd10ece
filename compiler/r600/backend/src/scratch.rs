//! The instructions that read and write a lane's scratch memory, for large arrays and for spills.

use core_listing::InstrId;
use r600_isa::{CfOp, Fetch, Format, MemoryWrite, ScratchRead, VEC4_ELEMENT};

use crate::ir::{Instr, Op, Reg, Spaces, Src};

/// The most vec4s that the instructions' fields can address.
pub const MAX_ROWS: u32 = 4096;

/// The hardware clamps an index to this; the compiler has clamped it to its array already.
const LAST_ROW: u16 = MAX_ROWS as u16 - 1;

/// A constant row goes in the instruction's base and any other in its index. The two can't be
/// combined.
fn base_and_index(row: Src) -> (u16, Option<Src>) {
    match row.constant() {
        Some(row) => (row as u16, None),
        None => (0, Some(row)),
    }
}

/// Reads the vec4 at `row`.
pub fn read(id: InstrId, row: Src, dsts: [Option<Reg>; 4]) -> Instr {
    let (array_base, index) = base_and_index(row);
    let read = ScratchRead {
        element_size: VEC4_ELEMENT,
        uncached: true,
        indexed: index.is_some(),
        format: Format::words(4),
        array_base,
        array_size: LAST_ROW,
        ..ScratchRead::default()
    };
    let mut instr = Instr::new(id, Op::Fetch(Fetch::Scratch(read)), &dsts, index.as_slice());
    instr.reads = Spaces::SCRATCH;
    instr
}

/// Writes those components of the vec4 at `row` that `data` has.
pub fn write(id: InstrId, row: Src, data: [Src; 4]) -> Instr {
    let (array_base, index) = base_and_index(row);
    let write = MemoryWrite {
        op: CfOp::MemScratch,
        array_base,
        indexed: index.is_some(),
        acknowledge: true,
        element_size: VEC4_ELEMENT,
        array_size: LAST_ROW,
        ..MemoryWrite::default()
    };
    let mut instr = Instr::new(id, Op::Memory(write), &[], &data);
    instr.srcs.extend(index);
    instr.writes = Spaces::SCRATCH;
    instr
}
