//! Source files, places in them, and diagnostics.

mod diagnostic;
mod input;
mod source;
mod spirv_module;

pub use diagnostic::{Diagnostic, Severity};
pub use input::{COPY_MARK, Content, Language, Source};
pub use source::{FileId, Position, SourceFile, Span};
pub use spirv_module::SpirvModule;
