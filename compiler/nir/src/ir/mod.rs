//! The data structures of the IR.

mod alu;
mod control;
mod function;
mod indices;
mod instr;
mod intrinsic;
mod shader;
mod tex;
mod types;
mod variable;

pub use alu::*;
pub use control::*;
pub use function::*;
pub use indices::*;
pub use instr::*;
pub use intrinsic::*;
pub use shader::*;
pub use tex::*;
pub use types::*;
pub use variable::*;
