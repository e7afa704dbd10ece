//! GLSL to SPIR-V, for Vulkan and for OpenGL.
//!
//! Each unit goes through `preprocess`, `syntax` and `check`; then `link` joins units and stages, and `emit` writes one
//! module for each stage.

mod api;
mod builtin;
mod check;
mod dialect;
mod emit;
mod extension;
mod fold;
mod hir;
mod language;
pub mod limits;
mod link;
mod memory_layout;
mod opengl_text;
mod preprocess;
mod qualifiers;
mod report;
mod scalar;
mod shadertoy;
mod stage;
mod syntax;
mod token;
mod types;
mod units;

pub use api::{Dialect, Options, Output, Separation, Unit};
use core_pipeline::Api;
use core_source::{Diagnostic, SourceFile};
use hir::{Program, Shader};
pub use language::Version;
pub use opengl_text::{OpenGlText, opengl_texts};
use report::Report;
pub use shadertoy::is_shadertoy;
pub use stage::{declared_stage, guess_stage};
use units::Units;

/// Compiles and links the units of one pipeline.
pub fn compile(files: &[SourceFile], units: &[Unit], options: &Options) -> Output {
    let (units, api) = dialect::preprocess_and_infer(files, units, options);
    if let Some(api) = api {
        let units = units.for_api(api);
        return link_and_emit(
            check_first_that_fits(&units, dialect::versions(&units, options)),
            options,
        );
    }
    // The text could be either: Vulkan's rules are the stricter, so it is Vulkan's if it meets them.
    let vulkan = link_and_emit(check_units(units.for_api(Api::Vulkan)), options);
    // A mistake under both sets of rules says nothing about the dialect.
    let opengl = vulkan.modules.is_empty().then(|| link_and_emit(check_units(units), options));
    opengl.filter(|opengl| opengl.diagnostics != vulkan.diagnostics).unwrap_or(vulkan)
}

/// What is wrong with each unit by itself. None needs a `main`.
pub fn check(files: &[SourceFile], units: &[Unit], options: &Options) -> Vec<Diagnostic> {
    let (units, api) = dialect::preprocess_and_infer(files, units, options);
    let dialects = match api {
        // Here text is held to GLSL 1.10 unless something in it says WebGL.
        Some(api) => {
            let mut versions = dialect::versions(&units.for_api(api), options);
            versions.truncate(if units.hints_at_es() { 2 } else { 1 });
            versions
        }
        None => vec![units.dialect, Dialect { api: Api::Vulkan, ..units.dialect }],
    };
    let Checked { program, shaders, mut report, .. } = check_first_that_fits(&units, dialects);
    for shader in &shaders {
        link::check_recursion(&program, &shader.functions, &mut report);
    }
    report.finish()
}

struct Checked {
    dialect: Dialect,
    program: Program,
    shaders: Vec<Shader>,
    report: Report,
}

/// Checks the units in each dialect until they have no errors. If none fits, the errors are those of the first.
fn check_first_that_fits(units: &Units, dialects: Vec<Dialect>) -> Checked {
    let first = check_units(units.in_dialect(dialects[0]));
    if !first.report.has_errors() {
        return first;
    }
    let mut others = dialects[1..].iter().map(|&dialect| check_units(units.in_dialect(dialect)));
    others.find(|checked| !checked.report.has_errors()).unwrap_or(first)
}

fn check_units(Units { dialect, sources, mut report, .. }: Units) -> Checked {
    let mut program = Program::default();
    let mut shaders = Vec::new();
    for mut source in sources.into_iter().filter(|source| source.is_sound) {
        shadertoy::add_header(&mut source);
        let tree = syntax::parse(&source, &mut report);
        shaders.push(check::check(&tree, &source, &mut program, &mut report));
    }
    Checked { dialect, program, shaders, report }
}

fn link_and_emit(
    Checked { dialect, mut program, shaders, mut report }: Checked,
    options: &Options,
) -> Output {
    let stages = if report.has_errors() {
        Vec::new()
    } else {
        link::link(&mut program, shaders, options, &mut report)
    };
    let mut modules = Vec::new();
    for stage in &stages {
        if !report.has_errors() {
            modules.push(emit::emit(&program, stage, &mut report));
        }
    }
    Output {
        modules: if report.has_errors() { Vec::new() } else { modules },
        dialect,
        diagnostics: report.finish(),
    }
}
