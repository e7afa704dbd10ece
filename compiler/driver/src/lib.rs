//! A shader compiler modelled on Mesa, from GLSL, WGSL or SPIR-V to AMD machine code.
//!
//! ```
//! use shaderscope::{Options, Source, Target};
//!
//! let text = "#version 450\nlayout(location = 0) out vec4 colour;\nvoid main() { colour = vec4(1.0); }";
//! let executables = shaderscope::compile(&[Source::text("white.frag", text)], Target::Gfx1030, &Options::default());
//! assert!(!executables.unwrap()[0].code.is_empty());
//! ```
//!
//! [`explore`] also gives listings of any pass, and [`run::run_test`] runs a `.shader_test`. The crate does no I/O, and
//! refuses bad input with a [`Diagnostic`], never a panic.
//!
//! Releases may add fields, chips and passes, and change the code that is generated. So build [`Options`] and
//! [`Request`] with `..Default::default()`, a [`Source`] and a [`DumpRequest`] from their functions, and read results by their fields. What
//! these pages do not show serves the page and the command line, and promises nothing.

mod build;
mod explore;
mod foreign;
mod front;
mod glossary;
mod input;
#[doc(hidden)]
pub mod lint;
mod passes;
pub mod run;

pub use core_listing::{Line, Listing, Remark};
pub use core_pipeline::executable::{Stat, Stats};
pub use core_pipeline::{
    Api, Executable, Family, Fault, Options, Part, PipelineState, Stage, Target,
};
pub use core_pipeline::{DepthTextureMode, ScalarKind, Topology};
pub use core_session::{IrKind, PassRef};
pub use core_source::Content;
pub use core_source::{Diagnostic, FileId, Language, Position, Severity, Source, SourceFile, Span};
pub use explore::explore;
pub use foreign::disassemble;
pub use front::{check, to_spirv};
pub use input::open_file;
pub use passes::passes;
pub use request::DumpRequest;
pub use request::{Dump, InputInfo, PassDescription, SpecConstant, Step, TargetReport};
pub use request::{Report, Request};
#[doc(hidden)]
pub use {
    explore::first_nir,
    foreign::read_log,
    input::{MAX_SOURCE_BYTES, included_names, to_editable},
    passes::check_optional,
};

/// Compiles the stages of one pipeline for one chip.
///
/// Warnings come only with a refusal. [`explore`] always gives them, and [`Report::locate`] the places that they name,
/// which may be in source text that a SPIR-V module embeds.
pub fn compile(
    sources: &[Source],
    target: Target,
    options: &Options,
) -> Result<Vec<Executable>, Vec<Diagnostic>> {
    let front = front::Front::new(sources, options);
    if front.is_refused() {
        return Err(front.diagnostics);
    }
    let mut session = core_session::Session::new(target, options);
    let lowered = build::lower(&front, &mut session).map_err(|error| vec![error])?;
    build::generate(&lowered, &mut session).map_err(|error| vec![error])
}
