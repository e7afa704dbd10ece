//! GLSL to SPIR-V, for Vulkan and for OpenGL.
//!
//! | Step | Where | What it gives |
//! |---|---|---|
//! | Preprocess each unit | `directives`, on the crate `preprocess` | tokens, and the version |
//! | Parse it | `syntax` | a syntax tree |
//! | Check it | `check`, with the tables of `builtin` | the typed tree of the crate `hir` |
//! | Join units and stages | `link` | an entry point for each stage |
//! | Lower | the crate `hir` | a SPIR-V module for each stage |
//!
//! A text need not say which API or version it is for. Then `dialect` infers them, and where the
//! text could be either, the steps are simply tried under both sets of rules.

mod api;
mod builtin;
mod check;
mod dialect;
mod directives;
mod gate;
mod language;
pub mod limits;
mod link;
mod opengl_text;
mod shader;
mod shadertoy;
mod source;
mod stage;
mod syntax;
mod type_names;
mod units;

use core_pipeline::Api;
use core_source::{Diagnostic, SourceFile, SpirvModule};
use features::extension;
use hir::Program;
use preprocess::Report;

pub use api::{Dialect, Options, Output, Separation, Unit};
pub use language::Version;
pub use opengl_text::{OpenGlText, opengl_texts};
use shader::Shader;
pub use shadertoy::is_shadertoy;
pub use stage::{declared_stage, guess_stage};
use units::Units;

/// Compiles and links the units of one pipeline.
pub fn compile(files: &[SourceFile], units: &[Unit], options: &Options) -> Output {
    let (units, api) = dialect::preprocess_and_infer(files, units, options);
    if let Some(api) = api {
        let units = units.for_api(api);
        let dialects = dialect::versions_to_try(&units, options);
        return check_first_that_fits(&units, &dialects).into_output(options);
    }
    // The text could be either. Vulkan's rules are the stricter, so it is Vulkan's if it meets
    // them.
    let vulkan = check_units(units.for_api(Api::Vulkan)).into_output(options);
    if !vulkan.modules.is_empty() {
        return vulkan;
    }
    let opengl = check_units(units).into_output(options);
    // A mistake under both sets of rules says nothing about the dialect.
    if opengl.diagnostics == vulkan.diagnostics { vulkan } else { opengl }
}

/// What is wrong with each unit by itself. None needs a `main`.
pub fn check(files: &[SourceFile], units: &[Unit], options: &Options) -> Vec<Diagnostic> {
    let (units, api) = dialect::preprocess_and_infer(files, units, options);
    let dialects = match api {
        Some(api) => {
            let mut versions = dialect::versions_to_try(&units.for_api(api), options);
            // Here text is held to GLSL 1.10 unless something in it says WebGL.
            if !units.hints_at_es() {
                versions.truncate(1);
            }
            versions
        }
        None => vec![units.dialect, Dialect { api: Api::Vulkan, ..units.dialect }],
    };
    let Checked { program, shaders, mut report, .. } = check_first_that_fits(&units, &dialects);
    for shader in &shaders {
        link::check_recursion(&program, &shader.functions, &mut report);
    }
    report.finish()
}

/// The units of a pipeline, each checked by itself.
struct Checked {
    dialect: Dialect,
    program: Program,
    shaders: Vec<Shader>,
    report: Report,
}

/// Checks the units in each dialect until they have no errors. If none fits, the errors are those
/// of the first.
fn check_first_that_fits(units: &Units, dialects: &[Dialect]) -> Checked {
    let first = check_units(units.in_dialect(dialects[0]));
    if !first.report.has_errors() {
        return first;
    }
    for &dialect in &dialects[1..] {
        let other = check_units(units.in_dialect(dialect));
        if !other.report.has_errors() {
            return other;
        }
    }
    first
}

fn check_units(Units { dialect, sources, mut report, .. }: Units) -> Checked {
    let mut program = Program::default();
    let mut shaders = Vec::new();
    for mut source in sources {
        // After an error in the preprocessor, the parser would only report its consequences.
        if !source.is_sound {
            continue;
        }
        shadertoy::add_header(&mut source);
        let tree = syntax::parse(&source, &mut report);
        shaders.push(check::check(&tree, &source, &mut program, &mut report));
    }
    Checked { dialect, program, shaders, report }
}

impl Checked {
    fn into_output(mut self, options: &Options) -> Output {
        let modules = self.link_and_lower(options).unwrap_or_default();
        Output { modules, dialect: self.dialect, diagnostics: self.report.finish() }
    }

    /// `None` if there is an error, whether from this step or an earlier one.
    fn link_and_lower(&mut self, options: &Options) -> Option<Vec<SpirvModule>> {
        if self.report.has_errors() {
            return None;
        }
        let shaders = std::mem::take(&mut self.shaders);
        let entry_points = link::link(&mut self.program, shaders, options, &mut self.report)?;
        let mut modules = Vec::new();
        for entry_point in &entry_points {
            match hir::lower(&self.program, entry_point) {
                Ok(module) => modules.push(module),
                Err(errors) => {
                    for error in errors {
                        self.report.push(error);
                    }
                    return None;
                }
            }
        }
        Some(modules)
    }
}
