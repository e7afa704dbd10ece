//! Plain data that every part of Shaderscope shares, and the [`Session`] that runs passes.

mod diagnostic;
pub mod executable;
mod fault;
pub mod listing;
pub mod log;
mod options;
mod pass;
pub mod pipeline;
pub mod report;
pub mod request;
pub mod run;
mod session;
mod slot;
mod source;
mod spirv_module;
mod stage;
mod target;
mod trace;

pub use diagnostic::{Diagnostic, Severity};
pub use executable::{Executable, Hardware};
pub use fault::Fault;
pub use listing::{Line, Listing, TokenKind};
pub use options::{Api, Options};
pub use pass::{Ir, IrKind, PassInfo, PassRef};
pub use pipeline::{Layout, Pipeline, PipelineState};
pub use report::Report;
pub use request::{Language, Request, Source};
pub use run::WaveTrace;
pub use session::{Event, Observer, Session};
pub use slot::Slot;
pub use source::{FileId, Position, SourceFile, Span};
pub use spirv_module::SpirvModule;
pub use stage::{Part, Stage};
pub use target::{Family, Target};
pub use trace::{InstrId, Origin, Record, Remark, Trace};
