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
mod preprocess;
mod qualifiers;
mod report;
mod scalar;
mod shadertoy;
mod syntax;
mod token;
mod types;

pub use api::{Options, Output, Unit};
use base::{Api, Diagnostic, SourceFile};
pub use dialect::guess_stage;
use hir::{Program, Shader};
pub use language::Version;
use report::Report;

/// Compiles and links the units of one pipeline.
pub fn compile(files: &[SourceFile], units: &[Unit], options: &Options) -> Output {
    if let Some(api) = dialect::infer(files, units, options) {
        return compile_for(api, files, units, options);
    }
    // The text could be either: Vulkan's rules are the stricter, so it is Vulkan's if it meets them.
    let output = compile_for(Api::Vulkan, files, units, options);
    if output.modules.is_empty() { compile_for(Api::OpenGl, files, units, options) } else { output }
}

/// What is wrong with one unit, which needs no `main`.
pub fn check(files: &[SourceFile], unit: &Unit, options: &Options) -> Vec<Diagnostic> {
    let api = dialect::infer(files, std::slice::from_ref(unit), options).unwrap_or(Api::OpenGl);
    let (mut program, mut report) = (Program::default(), Report::default());
    if let Some(shader) = check_unit(api, files, unit, options, &mut program, &mut report) {
        link::check_recursion(&program, &shader.functions, &mut report);
    }
    report.finish()
}

fn compile_for(api: Api, files: &[SourceFile], units: &[Unit], options: &Options) -> Output {
    let (mut program, mut report) = (Program::default(), Report::default());
    let shaders: Vec<Shader> =
        units.iter().filter_map(|unit| check_unit(api, files, unit, options, &mut program, &mut report)).collect();
    let stages = if report.has_errors() { Vec::new() } else { link::link(&mut program, shaders, options, &mut report) };
    let mut modules = Vec::new();
    for stage in &stages {
        if !report.has_errors() {
            modules.push(emit::emit(&program, stage, &mut report));
        }
    }
    Output { modules: if report.has_errors() { Vec::new() } else { modules }, api, diagnostics: report.finish() }
}

fn check_unit(
    api: Api,
    files: &[SourceFile],
    unit: &Unit,
    options: &Options,
    program: &mut Program,
    report: &mut Report,
) -> Option<Shader> {
    let errors_before = report.error_count();
    let mut source = preprocess::preprocess(files, unit, options, api, report);
    if report.error_count() > errors_before {
        return None;
    }
    shadertoy::wrap(&mut source, unit.stage);
    let tree = syntax::parse(&source, report);
    Some(check::check(&tree, &source, unit.stage, program, report))
}
