//! The data structures of the IR.
//!
//! A [`Shader`] has [`Variable`]s and [`Function`]s. A function keeps its [`Instr`]s in an arena,
//! where a [`Value`] is an index, and puts them in order with a tree of [`Region`]s. An instruction
//! reads other values through its [`Src`]s.

mod alu;
mod control;
mod function;
mod indices;
mod instr;
mod intrinsic;
mod mesh;
mod packed_dot;
mod ray_query;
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
pub use mesh::MeshInfo;
pub use packed_dot::*;
pub use ray_query::*;
pub use shader::*;
pub use tex::*;
pub use types::*;
pub use variable::*;
