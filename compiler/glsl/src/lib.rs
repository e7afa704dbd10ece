//! GLSL to SPIR-V.

mod api;

pub use api::{Options, Output, Unit};
use base::{Diagnostic, SourceFile, Stage};

/// A version as `#version` gives it: 450, or 300 with `es`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub number: u16,
    pub es: bool,
}

pub fn compile(files: &[SourceFile], units: &[Unit], options: &Options) -> Output {
    let diagnostics = units.iter().flat_map(|unit| check(files, unit, options)).collect();
    Output { modules: Vec::new(), api: options.api.unwrap_or_default(), diagnostics }
}

pub fn check(_files: &[SourceFile], _unit: &Unit, _options: &Options) -> Vec<Diagnostic> {
    vec![Diagnostic::error("the GLSL front end is not written yet")]
}

pub fn guess_stage(_text: &str) -> Option<Stage> {
    None
}
