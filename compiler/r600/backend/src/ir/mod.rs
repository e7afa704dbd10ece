//! The back end's IR: blocks of instructions on scalar virtual registers.
//!
//! One IR serves from selection to assembly. At first a register has no place, and a block is any
//! mix of instructions. The scheduler makes each block one clause and gives every register its
//! channel; the allocator then gives it a GPR. Most registers are written once; those for phis and
//! arrays are not.

mod instr;
mod operand;
mod print;
mod program;
mod registers;
mod validate;

pub use instr::{Class, Instr, Issue, Missed, Op, Spaces};
pub use operand::{Src, Uniform, Value};
pub use program::{Block, End, Phase, Program, WAVE_SIZE};
pub use registers::{Reg, Registers, XYZW};
