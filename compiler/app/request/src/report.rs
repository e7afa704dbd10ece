//! The compiler's answer to a [`Request`](crate::Request).

use std::borrow::Cow;

use core_listing::{Listing, Record, Remark};
use core_pipeline::{Api, Executable, Part, Place, ScalarKind, Stage, Target};
use core_session::{IrKind, PassRef, PassRole};
use core_source::{Diagnostic, FileId, Language, Position, Source, SourceFile, Span};
use serde::{Deserialize, Serialize};

use crate::CopyHeader;

/// All that came of one request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// What each source was taken for.
    pub inputs: Vec<InputInfo>,
    /// Sources found inside SPIR-V. Their file ids follow those of the request's sources.
    pub embedded_files: Vec<SourceFile>,
    pub api: Api,
    /// From the front ends. After an error among them, `targets` and `dumps` are empty.
    pub diagnostics: Vec<Diagnostic>,
    pub targets: Vec<TargetReport>,
    /// For each dump request, one dump for each program that it matches.
    pub dumps: Vec<Vec<Dump>>,
    /// The SPIR-V words of each stage that has any, if they were asked for.
    #[doc(hidden)]
    pub spirv: Vec<(Stage, Vec<u32>)>,
}

impl Report {
    /// Whether the front ends refused the input. A chip's refusal is in its own report.
    pub fn is_refused(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// The name and text of one of the request's sources, or of an embedded file. A binary has no
    /// text.
    pub fn file<'a>(&'a self, sources: &'a [Source], file: FileId) -> Option<(&'a str, &'a str)> {
        if let Some(source) = sources.get(file.index()) {
            return Some((&source.name, source.content.text()));
        }
        let embedded = self.embedded_files.get(file.index() - sources.len())?;
        Some((&embedded.name, &embedded.text))
    }

    /// The name of the span's file, and where in it the span starts unless it stands for the whole
    /// file.
    pub fn locate<'a>(
        &'a self,
        sources: &'a [Source],
        span: Span,
    ) -> Option<(&'a str, Option<Position>)> {
        let (name, text) = self.file(sources, span.file)?;
        let position = (!span.is_whole_file()).then(|| Position::in_text(text, span.start));
        Some((name, position))
    }
}

/// What the front ends found in one source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputInfo {
    pub file: FileId,
    pub language: Language,
    /// Empty for a header, and for GLSL whose stage is ambiguous.
    pub stages: Vec<Stage>,
    /// All that SPIR-V or WGSL declares, whether chosen or not.
    pub entry_points: Vec<(String, Stage)>,
    pub spec_constants: Vec<SpecConstant>,
    /// What it is a copy of, if it is one.
    #[doc(hidden)]
    #[serde(default)]
    pub copy: Option<CopyHeader>,
}

/// A specialisation constant: a value that is fixed when the pipeline is compiled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpecConstant {
    pub id: u32,
    pub name: String,
    pub kind: ScalarKind,
    pub default: String,
}

/// What came of compiling for one chip.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TargetReport {
    pub target: Target,
    /// Why the chip refused, if `executables` is empty; else warnings and what validators said of a
    /// fault.
    pub diagnostics: Vec<Diagnostic>,
    pub executables: Vec<Executable>,
    pub timeline: Vec<Step>,
    #[doc(hidden)]
    pub history: Vec<Record>,
}

/// One run of a pass on one program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub kind: IrKind,
    pub parts: Vec<Part>,
    pub pass: PassRef,
    #[doc(hidden)]
    pub place: Option<Place>,
    #[doc(hidden)]
    pub role: Option<PassRole>,
    pub changed: bool,
    pub skipped: bool,
    pub instructions: u32,
    pub remarks: Vec<Remark>,
}

/// The listing of one program at one moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dump {
    pub parts: Vec<Part>,
    /// The pass that left the program so. It is the last one, if the pass that was asked for did
    /// not run on this program.
    pub after: PassRef,
    pub listing: Listing,
    /// For machine code, the index of its executable in the chip's report.
    pub executable: Option<usize>,
}

/// A row of the pass list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PassDescription {
    pub kind: IrKind,
    pub name: Cow<'static, str>,
    pub about: Cow<'static, str>,
    pub optional: bool,
    #[doc(hidden)]
    pub role: Option<PassRole>,
    /// The path of its file in the repository.
    pub source: Cow<'static, str>,
}
