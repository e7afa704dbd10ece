//! The data of the IR: programs hold blocks, blocks hold instructions, and instructions read and
//! define temporaries.

mod block;
mod instruction;
mod operand;
mod program;
mod properties;
mod pseudo;
mod temp;
mod wave;

pub use block::{Block, BlockId, BlockKind, BlockMap, Cfg};
pub use instruction::{Attributes, Instruction, Op, Storage};
pub use operand::{Definition, Extract, Operand, Value};
pub(crate) use operand::{FIRST_VGPR, REGISTER_COUNT};
pub use program::{Phase, Program, Statistics};
pub use pseudo::{Barrier, Combine, Pseudo, Reduction, ScanKind, Scope};
pub use temp::{Demand, Half, RegClass, Temp, TempId, TempMap, Temps};
pub use wave::Wave;
