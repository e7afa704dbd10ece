//! The R600 family's instruction set: RV770, Cypress (Evergreen) and Cayman.
//!
//! A [`Program`] is a list of control-flow instructions ([`Cf`]), some of which run a clause:
//! either groups of up to five ALU instructions ([`Group`]) or fetches ([`Fetch`]). Each
//! instruction type lists its bit fields once, and that list serves the decoder, the encoder and
//! the tooltips.

mod alu;
mod cf;
mod codec;
mod decode;
mod disassemble;
mod encode;
mod fetch;
pub mod legality;
mod opcodes;
mod operand;
mod program;
pub mod read_ports;
mod unlisted;

pub use alu::{Alu, Group, OutputScale, PredicateSelect};
pub use cf::{
    AluClause, Cf, CfKind, Export, ExportTarget, FetchClause, Flow, Kcache, KcacheMode,
    MemoryWrite, Rat, VEC4_ELEMENT,
};
pub use core_pipeline::chips::r600::{self as chip, Chip, Generation};
pub use disassemble::disassemble;
pub use fetch::{DataFormat, Fetch, FetchKind, Format, Gds, ScratchRead, Tex, Vtx};
pub use opcodes::{AluClauseOp, AluOp, CfOp, DsOp, Numbers, RatOp, TexOp, Unit, describe};
pub use operand::{Chan, IndexMode, Select, Slot, Source, Special, Src, Swizzle};
pub use program::{DecodeError, Program};
pub use unlisted::Listed;
