//! What goes into the front end and what comes out.

use std::ops::Range;

use core_pipeline::{Api, Stage};
use core_source::{Diagnostic, FileId, SpirvModule};

use crate::language::Version;

/// One compilation unit: a whole file, or a section of a `.shader_test`.
#[derive(Clone, Debug)]
pub struct Unit {
    pub file: FileId,
    /// The unit's bytes in that file.
    pub range: Range<usize>,
    pub stage: Stage,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Inferred from the text if absent.
    pub api: Option<Api>,
    /// The version of units that have no `#version`.
    pub default_version: Option<Version>,
    /// Macros, as name and replacement.
    pub defines: Vec<(String, String)>,
    /// The units come from a `.shader_test`, so they are OpenGL's and their blocks must match by
    /// name.
    pub shader_test: bool,
    pub separation: Separation,
}

/// How a test uses OpenGL's separable programs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Separation {
    #[default]
    None,
    /// All stages are in one program, which is marked separable.
    Program,
    /// Each stage is a program of its own.
    Stages,
}

/// How a pipeline's text is read, as given or inferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    pub api: Api,
    /// The version of units that have no `#version`, unless they are Shadertoy's.
    pub default_version: Version,
}

#[derive(Clone, Debug)]
pub struct Output {
    /// One for each stage, in pipeline order. Empty if there are errors.
    pub modules: Vec<SpirvModule>,
    pub dialect: Dialect,
    pub diagnostics: Vec<Diagnostic>,
}
