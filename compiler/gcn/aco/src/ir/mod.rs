//! The data of the IR: programs hold blocks, blocks hold instructions, and instructions read and define temporaries.

mod block;
mod instruction;
mod operand;
mod program;
mod pseudo;
mod temp;

pub use block::{Block, BlockId, BlockKind, Cfg};
pub use instruction::{Attributes, Instruction, Op, Storage};
pub use operand::{Definition, Operand, Value};
pub use program::{Phase, Program, Statistics, Temps, Wave};
pub use pseudo::{Barrier, Combine, Pseudo, Reduction, ScanKind, Scope};
pub use temp::{Demand, RegClass, Temp};
