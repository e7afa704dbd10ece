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

pub use api::{Dialect, Options, Output, Unit};
use base::{Api, Diagnostic, SourceFile};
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
        return dialect::try_versions(units.for_api(api), options, |units| compile_units(units, options));
    }
    // The text could be either: Vulkan's rules are the stricter, so it is Vulkan's if it meets them.
    let vulkan = compile_units(units.for_api(Api::Vulkan), options);
    // A mistake under both sets of rules says nothing about the dialect.
    let opengl = vulkan.modules.is_empty().then(|| compile_units(units, options));
    opengl.filter(|opengl| opengl.diagnostics != vulkan.diagnostics).unwrap_or(vulkan)
}

/// What is wrong with each unit by itself. None needs a `main`.
pub fn check(files: &[SourceFile], units: &[Unit], options: &Options) -> Vec<Diagnostic> {
    let check_alone = |units: Units| {
        let dialect = units.dialect;
        let (program, shaders, mut report) = check_units(units);
        for shader in &shaders {
            link::check_recursion(&program, &shader.functions, &mut report);
        }
        Output { modules: Vec::new(), dialect, diagnostics: report.finish() }
    };
    let (units, api) = dialect::preprocess_and_infer(files, units, options);
    if let Some(api) = api {
        return dialect::try_versions(units.for_api(api), options, check_alone).diagnostics;
    }
    let vulkan = check_alone(units.for_api(Api::Vulkan));
    if vulkan.has_errors() { check_alone(units).diagnostics } else { vulkan.diagnostics }
}

fn compile_units(units: Units, options: &Options) -> Output {
    let dialect = units.dialect;
    let (mut program, shaders, mut report) = check_units(units);
    let stages = if report.has_errors() { Vec::new() } else { link::link(&mut program, shaders, options, &mut report) };
    let mut modules = Vec::new();
    for stage in &stages {
        if !report.has_errors() {
            modules.push(emit::emit(&program, stage, &mut report));
        }
    }
    Output { modules: if report.has_errors() { Vec::new() } else { modules }, dialect, diagnostics: report.finish() }
}

fn check_units(Units { sources, mut report, .. }: Units) -> (Program, Vec<Shader>, Report) {
    let mut program = Program::default();
    let mut shaders = Vec::new();
    for mut source in sources.into_iter().filter(|source| source.is_sound) {
        shadertoy::add_header(&mut source);
        let tree = syntax::parse(&source, &mut report);
        shaders.push(check::check(&tree, &source, &mut program, &mut report));
    }
    (program, shaders, report)
}
