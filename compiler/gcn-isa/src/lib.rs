//! What GCN and RDNA chips are: their opcodes, limits, hazards and machine words.
//!
//! The back end and the emulator share this crate and nothing else.

pub mod chip;
pub mod hazard;
pub mod immediate;
pub mod instruction;
pub mod opcode;
pub mod operand;

pub use chip::{Chip, GfxLevel};
pub use hazard::Hazard;
pub use immediate::{DepCtr, WaitCounts};
pub use instruction::*;
pub use opcode::{Action, AtomicOp, Class, Condition, Data, Encoding, Flags, Format, Narrow, Opcode, OpcodeInfo, Type};
pub use operand::{Operand, Reg};
