//! A shader compiler modelled on Mesa, from GLSL, WGSL or SPIR-V to AMD machine code.
//!
//! ```
//! use shaderscope::{Options, Source, Target};
//!
//! let text = "#version 450
//!     layout(location = 0) out vec4 colour;
//!     void main() { colour = vec4(1.0); }";
//! let sources = [Source::text("white.frag", text)];
//! let executables = shaderscope::compile(&sources, Target::Gfx1030, &Options::default());
//! assert!(!executables.unwrap()[0].code.is_empty());
//! ```
//!
//! [`explore()`] also gives listings of any pass, and [`run::run_test`] runs a `.shader_test`. The
//! crate does no I/O, and refuses bad input with a [`Diagnostic`], never a panic.
//!
//! Releases may add fields, chips and passes, and change the code that is generated. So build
//! [`Options`] and [`Request`] with `..Default::default()`, a [`Source`] and a [`DumpRequest`] from
//! their functions, and read results by their fields. What these pages do not show serves the page
//! and the command line, and promises nothing.

pub use compile::compile;
pub use core_listing::{Line, Listing, Remark};
pub use core_pipeline::executable::{Stat, Stats};
pub use core_pipeline::{
    Api, BufferLayoutRules, DepthTextureMode, Executable, Family, Fault, HlslOptions, Options,
    Part, PipelineState, Place, Placement, RegisterBudget, RegisterShift, ScalarKind, Stage,
    Target, Topology, UnknownTarget,
};
pub use core_session::{IrKind, PassRef};
pub use core_source::{
    Content, Diagnostic, FileId, Language, Position, Severity, Source, SourceFile, Span,
};
pub use explore::{explore, passes};
pub use foreign::disassemble;
pub use inputs::{check, open_file, to_spirv};
pub use request::{
    Dump, DumpRequest, InputInfo, PassDescription, Report, Request, SpecConstant, Step,
    TargetReport,
};
pub use rulebook::wrong_rules;

// For the page and the command line.
#[doc(hidden)]
pub use {
    core_session::PassRole,
    explore::{check_optional, explore_front, first_nir},
    foreign::{lint, read_log},
    inputs::{Front, MAX_SOURCE_BYTES, header_language, included_names, to_editable},
    request::CopyHeader,
};

/// Listings of NIR, ACO IR and machine code that are edited and compiled onward.
#[cfg(feature = "workbench")]
pub mod copy {
    pub use compile::copy::make;
}

/// Runs what the compiler makes, in an emulator or in the NIR interpreter.
pub mod run {
    pub use run_data::{Inputs, Outcome, RunRequest};
    pub use runner::run_test;

    // For the page and the command line.
    #[doc(hidden)]
    pub use {
        bisect::bisect,
        export::{export_front, export_shader_test},
        mesa_run::LogRunner,
        reduce::{Check, Reducer},
        run_data::*,
        runner::{Interface, Previewer, Thoroughness, debug},
        same::{Comparer, Refusal},
    };
}
