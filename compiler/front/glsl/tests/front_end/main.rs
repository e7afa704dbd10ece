//! The front end through its public functions: valid SPIR-V, diagnostics, linking and limits.

mod diagnostics;
mod extensions;
mod glslang;
mod limits;
mod linking;
mod output;
mod pasted;

use core_pipeline::Stage;
use core_source::{Diagnostic, FileId, SourceFile};
use shaderscope_glsl::{Options, Output, Unit};

/// Between them, these use most of the language.
const SHADERS: [(Stage, &str); 9] = [
    (Stage::Vertex, include_str!("shaders/legacy.vert")),
    (Stage::TessControl, include_str!("shaders/patches.tesc")),
    (Stage::Geometry, include_str!("shaders/streams.geom")),
    (Stage::Fragment, include_str!("shaders/control.frag")),
    (Stage::Fragment, include_str!("shaders/references.frag")),
    (Stage::Fragment, include_str!("shaders/extensions.frag")),
    (Stage::Fragment, include_str!("shaders/toy.frag")),
    (Stage::Compute, include_str!("shaders/images.comp")),
    (Stage::Compute, include_str!("shaders/counters.comp")),
];

fn inputs(sources: &[(Stage, &str)]) -> (Vec<SourceFile>, Vec<Unit>) {
    let input = |(index, &(stage, text)): (u32, &(Stage, &str))| {
        (
            SourceFile::new(format!("{index}.{stage}"), text),
            Unit { file: FileId(index), range: 0..text.len(), stage },
        )
    };
    (0..).zip(sources).map(input).unzip()
}

fn compile(sources: &[(Stage, &str)]) -> Output {
    let (files, units) = inputs(sources);
    shaderscope_glsl::compile(&files, &units, &Options::default())
}

fn check(stage: Stage, text: &str) -> Vec<Diagnostic> {
    let (files, units) = inputs(&[(stage, text)]);
    shaderscope_glsl::check(&files, &units, &Options::default())
}

/// Each message with its help, a line each.
fn messages(diagnostics: &[Diagnostic]) -> String {
    let line =
        |it: &Diagnostic| format!("{}; {}", it.message, it.help.as_deref().unwrap_or_default());
    diagnostics.iter().map(line).collect::<Vec<_>>().join("\n")
}
