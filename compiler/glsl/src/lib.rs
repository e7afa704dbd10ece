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
mod syntax;
mod token;
mod types;
mod units;

pub use api::{Options, Output, Unit};
use base::{Api, Diagnostic, SourceFile};
pub use dialect::guess_stage;
use hir::{Program, Shader};
pub use language::Version;
pub use opengl_text::{OpenGlText, opengl_text};
use report::Report;
use units::Units;

/// Compiles and links the units of one pipeline.
pub fn compile(files: &[SourceFile], units: &[Unit], options: &Options) -> Output {
    let (units, api) = dialect::preprocess_and_infer(files, units, options);
    if let Some(api) = api {
        return compile_units(units.for_api(api), options);
    }
    // The text could be either: Vulkan's rules are the stricter, so it is Vulkan's if it meets them.
    let vulkan = compile_units(units.for_api(Api::Vulkan), options);
    // A mistake under both sets of rules says nothing about the dialect.
    let opengl = vulkan.modules.is_empty().then(|| compile_units(units, options));
    opengl.filter(|opengl| opengl.diagnostics != vulkan.diagnostics).unwrap_or(vulkan)
}

/// What is wrong with one unit, which needs no `main`.
pub fn check(files: &[SourceFile], unit: &Unit, options: &Options) -> Vec<Diagnostic> {
    let (units, api) = dialect::preprocess_and_infer(files, std::slice::from_ref(unit), options);
    let (program, shaders, mut report) = check_units(units.for_api(api.unwrap_or(Api::OpenGl)));
    shaders.iter().for_each(|shader| link::check_recursion(&program, &shader.functions, &mut report));
    report.finish()
}

fn compile_units(units: Units, options: &Options) -> Output {
    let api = units.api;
    let (mut program, shaders, mut report) = check_units(units);
    let stages = if report.has_errors() { Vec::new() } else { link::link(&mut program, shaders, options, &mut report) };
    let mut modules = Vec::new();
    for stage in &stages {
        if !report.has_errors() {
            modules.push(emit::emit(&program, stage, &mut report));
        }
    }
    Output { modules: if report.has_errors() { Vec::new() } else { modules }, api, diagnostics: report.finish() }
}

fn check_units(Units { units, sources, mut report, .. }: Units) -> (Program, Vec<Shader>, Report) {
    let (mut program, mut shaders) = (Program::default(), Vec::new());
    for (unit, (mut source, is_sound)) in units.iter().zip(sources) {
        if is_sound {
            shadertoy::wrap(&mut source, unit.stage);
            let tree = syntax::parse(&source, &mut report);
            shaders.push(check::check(&tree, &source, unit.stage, &mut program, &mut report));
        }
    }
    (program, shaders, report)
}
