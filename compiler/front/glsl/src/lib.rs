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
mod vocabulary;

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
pub use vocabulary::predeclared;

/// Compiles and links the units of one pipeline.
pub fn compile(files: &[SourceFile], units: &[Unit], options: &Options) -> Output {
    let (units, api) = dialect::preprocess_and_infer(files, units, options);
    match api {
        Some(Api::Vulkan) => check_for(Api::Vulkan, &units, options).into_output(options),
        Some(Api::OpenGl) => compile_opengl_first(&units, options),
        None => compile_either(units, options),
    }
}

fn check_for(api: Api, units: &Units, options: &Options) -> Checked {
    let units = units.for_api(api);
    let dialects = dialect::versions_to_try(&units, options);
    check_first_that_fits(&units, &dialects)
}

/// Text that is OpenGL's by its version alone may yet be meant for glslang, which compiles such
/// versions for Vulkan too.
fn compile_opengl_first(units: &Units, options: &Options) -> Output {
    let checked = check_for(Api::OpenGl, units, options);
    let may_retry = checked.may_be_for_vulkan() && dialect::allows_vulkan(units, options);
    let opengl = checked.into_output(options);
    if !may_retry || !opengl.modules.is_empty() {
        return opengl;
    }
    let vulkan = check_for(Api::Vulkan, units, options).into_output(options);
    if vulkan.modules.is_empty() { opengl } else { in_place_of(&opengl, vulkan) }
}

/// Vulkan's rules are the stricter, so text that could be either is Vulkan's if it meets them.
fn compile_either(units: Units, options: &Options) -> Output {
    let checked = check_units(units.for_api(Api::Vulkan));
    let bends_rules = checked.report.has_tolerated();
    let vulkan = checked.into_output(options);
    if !vulkan.modules.is_empty() && !bends_rules {
        return vulkan;
    }
    let checked = check_units(units);
    let may_be_for_vulkan = checked.may_be_for_vulkan();
    let opengl = checked.into_output(options);
    if opengl.modules.is_empty() && !vulkan.modules.is_empty() && may_be_for_vulkan {
        return in_place_of(&opengl, vulkan);
    }
    // A mistake under both sets of rules says nothing about the dialect.
    if opengl.diagnostics == vulkan.diagnostics { vulkan } else { opengl }
}

/// Adds a warning that says why the text was not taken for OpenGL's.
fn in_place_of(opengl: &Output, mut vulkan: Output) -> Output {
    if let Some(error) = opengl.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        let message = format!("compiled for Vulkan, since OpenGL refuses it: {}", error.message);
        let warning = Diagnostic::warning(message).at(error.span);
        vulkan.diagnostics.insert(0, warning.with_help("`--api` settles which is meant"));
    }
    vulkan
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
        if !other.report.has_errors() && !other.report.has_tolerated() {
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
    /// Whether an error that OpenGL's rules find leaves the API open. One between stages does not:
    /// Vulkan would only be overlooking it.
    fn may_be_for_vulkan(&self) -> bool {
        self.report.has_errors() || self.shaders.len() == 1
    }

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
