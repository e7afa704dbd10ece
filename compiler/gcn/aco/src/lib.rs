//! The ACO-style IR, and the passes that take it to GCN and RDNA machine code.
//!
//! [`ir`] has the data. `pipeline.rs` lists the passes in order, and each file of `passes/` opens
//! with an example.
//!
//! # Words
//!
//! - A *wave* is 32 or 64 invocations, its *lanes*, that share one program counter.
//! - An *SGPR* holds one dword for the whole wave, and a *VGPR* one for each lane.
//! - A value or a branch is *uniform* if it is the same in all active lanes, and otherwise
//!   *divergent*.
//! - A *lane mask* has a bit for each lane. *exec* is that of the active lanes, and *vcc* the one
//!   that the short encodings of vector instructions imply. *SCC* is the scalar unit's condition
//!   bit.
//! - A *quad* is four lanes that shade 2x2 pixels. Those of its lanes that the primitive does not
//!   cover are *helpers*, which run only so that the others can take derivatives.
//!
//! # What instruction selection must produce
//!
//! A [`Program`], made with a [`Builder`], in SSA form:
//!
//! - A value that all lanes share may live in SGPRs; any other lives in VGPRs. A value of 8 or 16
//!   bits has a whole register, whose upper bits mean nothing. [`Pseudo::Pack`] joins two, and a
//!   shift or a bit-field extract takes one out again; later passes make most of those free.
//! - A uniform boolean is an `s1` that holds 0 or 1, such as the result of `s_cmp`. A divergent
//!   boolean is a lane mask ([`Builder::lane_mask`]), whose bits for inactive lanes mean nothing.
//! - Operands are listed as in [`gcn_isa::Instruction`], with [`Operand::OFF`] for those left out,
//!   followed by the value of SCC or m0 where the opcode reads one. Any operand may be a constant,
//!   an SGPR or a VGPR: the builder adds the copies that the encoding needs. It also adds the
//!   definitions of SCC and of carries.
//! - Control flow is structured. A value is used only later in the region that made it and in
//!   regions nested there; it leaves through a phi. A value that leaves a loop at different times
//!   in different lanes needs a VGPR phi or a lane-mask phi.
//! - Each access to memory that some invocation may write names its [`Storage`]. A load without one
//!   can move freely.
//! - The code that exports marks its block with [`Builder::mark_export_end`], and leaves `done` to
//!   the assembler.
//! - [`Program::config`] describes the launch, apart from the register counts and the scratch size.
//!
//! Exec masks, whole-quad mode, scratch set-up, waits and hazards are this crate's business. So are
//! common subexpressions, dead code, modifiers and constant offsets, so selection can be naive
//! about them.

mod analysis;
mod assembler;
mod builder;
mod edited;
#[doc(hidden)]
pub mod inspection;
pub mod ir;
mod legality;
mod machine_code;
mod passes;
mod pipeline;
mod print;
mod properties;
pub mod reading;
mod statistics;
mod sub_dword;
mod validate;
mod writer;

pub use builder::{Builder, PhiType};
pub use gcn_isa::{Opcode, Reg};
pub use ir::*;
pub use machine_code::{MachineCode, assembly_text};
pub use pipeline::{ORDER, PASSES, compile};
