//! SPIR-V assembly, in the syntax of `spirv-as` and `spirv-dis`.

mod assemble;
mod disassemble;
mod grammar;
mod number;

pub use assemble::assemble;
pub use disassemble::disassemble;
