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
//! [`explore`] also gives listings of any pass, and [`run`] runs the result.

mod build;
mod explore;
mod foreign;
mod front;
mod input;
mod passes;
pub mod run;

pub use base::report::{Dump, PassDescription, Step, TargetReport};
pub use base::request::{Content, DumpRequest};
pub use base::{
    Api, Diagnostic, Executable, Family, Fault, IrKind, Language, Listing, Options, Part, PassRef, Report, Request,
    Severity, Source, SourceFile, Span, Stage, Target,
};
pub use explore::{explore, first_nir};
pub use foreign::{disassemble, read_log};
pub use front::{check, to_spirv};
#[doc(hidden)]
pub use input::included_names;
pub use input::{MAX_SOURCE_BYTES, open_file, to_editable};
pub use passes::passes;

/// Compiles the stages of one pipeline for one chip.
pub fn compile(sources: &[Source], target: Target, options: &Options) -> Result<Vec<Executable>, Vec<Diagnostic>> {
    let front = front::Front::new(sources, options);
    if front.is_refused() {
        return Err(front.diagnostics);
    }
    let mut session = base::Session::new(target, options);
    let lowered = build::lower(&front, &mut session).map_err(|error| vec![error])?;
    build::generate(&lowered, &mut session).map_err(|error| vec![error])
}
