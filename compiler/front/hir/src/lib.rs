//! The high-level IR: a typed tree of a shader, which no longer depends on how it was spelt.
//!
//! A front end parses its language, checks its rules and builds a [`Program`]. There every name is
//! resolved, every expression has a [`Type`], and every implicit conversion is a node of its own.
//! [`Program::add_operation`] folds constants as the tree is built, since a front end needs their
//! values at once for the sizes of arrays. Then [`lower`] writes an [`EntryPoint`] as SPIR-V.
//!
//! The tree is trusted. Whatever is wrong with a shader, the front end must have refused it before
//! it lowers anything.

mod cooperative;
mod entry_point;
mod expr;
mod fold;
mod function;
mod ids;
pub mod inline_spirv;
mod intrinsic;
mod layout;
pub mod limits;
mod lower;
mod memory_layout;
mod operator;
mod predeclared;
mod program;
mod qualifiers;
mod recursion;
mod scalar;
mod statement;
mod types;
mod variable;

pub use cooperative::{CooperativeMatrix, MatrixOp};
pub use entry_point::{EntryPoint, WorkgroupAxis};
pub use expr::{Constant, Expr, ExprKind, Traits};
pub use function::{Body, Function, Mode, Signature};
pub use ids::{ExprId, FunctionId, ReferenceId, VariableId};
pub use intrinsic::{Intrinsic, Sampling};
pub use layout::{Key, Layout, Packing, Setting, Value};
pub use lower::lower;
pub use memory_layout::{Extent, Rules, captured_extent};
pub use operator::{BinaryOp, UnaryOp, parse_swizzle};
pub use predeclared::{NameKind, Predeclared};
pub use program::{Program, Referent};
pub use qualifiers::{Auxiliary, Interpolation, Memory, Precision, Qualifiers};
pub use scalar::{Class, Scalar};
pub use statement::{Arm, Case, Hint, Loop, Stmt, StmtKind};
pub use types::{Contents, Image, ImageKind, Length, Member, Numeric, Struct, Summary, Type};
pub use variable::{Builtin, Dimension, Storage, Variable};
