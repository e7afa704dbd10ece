//! What GCN and RDNA chips are: their opcodes, limits, hazards and machine words.
//!
//! The back end, the emulator and `lint` share this crate and the chip table. A good order to read
//! it in is [`operand`], [`instruction`], [`opcode`], and then `words` or [`hazard`].

mod cache;
pub mod descriptor;
mod disassembly;
pub mod dual;
mod halves;
pub mod hazard;
pub mod immediate;
pub mod instruction;
mod legality;
mod matrix;
pub mod names;
pub mod opcode;
pub mod operand;
mod print;
mod register_set;
mod words;

pub use cache::{Cache, CacheScope};
pub use core_pipeline::chips::gcn::{self as chip, Chip, Counter, Generation};
pub use disassembly::{Decoded, Disassembly, disassemble};
pub use halves::explain_sub_dword;
pub use immediate::{DepCtr, WaitCounts};
pub use instruction::*;
pub use legality::check_operands;
pub use opcode::{
    Action, AtomicOp, Class, Condition, Data, Encoding, Flags, Format, Narrow, Opcode, OpcodeInfo,
    Type,
};
pub use operand::{Operand, Reg};
pub use print::{print, print_dual};
pub use register_set::RegisterSet;
pub use words::{
    DecodeError, EncodeError, decode, decode_dual, encode, encode_as_written, encode_dual,
};
