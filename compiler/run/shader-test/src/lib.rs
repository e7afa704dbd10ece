//! Parses piglit's `.shader_test` files: requirements, shaders, vertex data and test commands.
//!
//! Shaders are given as byte ranges of the file, so that diagnostics and spans point into the text
//! that the user sees. Nothing here runs anything; `sim` does.

mod command;
mod cursor;
mod gl_enums;
mod parse_command;
mod parse_texture;
mod require;
mod sections;
mod vertex_data;

use std::ops::Range;

use core_pipeline::Stage;

pub use command::*;
pub use gl_enums::*;
pub use require::{Requirements, Version};
pub use vertex_data::{Column, VertexData};

use sections::{Section, SectionKind};

/// Why a file was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The line at fault, from 1.
    pub line: u32,
    /// That line's bytes in the file.
    pub range: Range<usize>,
    pub message: String,
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for Error {}

/// One compilation unit. A stage may have several, which are linked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shader {
    pub stage: Stage,
    /// The section's body in the file; for a passthrough shader, its header line.
    pub range: Range<usize>,
    /// `[vertex shader passthrough]`: the text is [`Requirements::passthrough_vertex_shader`], not
    /// the file's.
    pub passthrough: bool,
}

/// A parsed file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ShaderTest {
    pub requirements: Requirements,
    pub shaders: Vec<Shader>,
    pub vertex_data: Option<VertexData>,
    /// Empty when the file has no `[test]` section.
    pub commands: Vec<Statement>,
}

impl ShaderTest {
    pub fn has_stage(&self, stage: Stage) -> bool {
        self.shaders.iter().any(|shader| shader.stage == stage)
    }

    /// Whether the test passes only if its shaders are refused.
    pub fn expects_link_error(&self) -> bool {
        self.commands.iter().any(|statement| statement.command == Command::LinkError)
    }
}

/// Whether some line of `text` opens a section that only a `.shader_test` has.
pub fn is_shader_test(text: &str) -> bool {
    sections::lines(text).any(|line| SectionKind::of_header(line.text).is_some())
}

/// Parses a whole file.
pub fn parse(text: &str) -> Result<ShaderTest, Error> {
    let mut test = ShaderTest::default();
    let sections = sections::split(text)?;
    let kinds: Vec<SectionKind> = sections.iter().map(|section| section.kind).collect();
    for section in sections {
        match section.kind {
            SectionKind::SpirvTwin(stage) if kinds.contains(&SectionKind::Shader(stage)) => {}
            SectionKind::SpirvTwin(_) => {
                let header = sections::lines(text).find(|line| line.start == section.header.start);
                return Err(Error {
                    line: header.map_or(1, |line| line.number),
                    range: section.header,
                    message: "a section of SPIR-V needs the same shader in GLSL beside it".into(),
                });
            }
            SectionKind::Require => test.requirements.read(&section.lines)?,
            SectionKind::Shader(stage) => {
                test.shaders.push(Shader { stage, range: section.body, passthrough: false })
            }
            SectionKind::Passthrough => {
                let range = section.header;
                test.shaders.push(Shader { stage: Stage::Vertex, range, passthrough: true });
            }
            SectionKind::VertexData => test.vertex_data = vertex_data::parse(&section.lines)?,
            SectionKind::Test => test.commands.extend(statements(&section)?),
        }
    }
    Ok(test)
}

fn statements(section: &Section) -> Result<Vec<Statement>, Error> {
    let mut statements = Vec::new();
    for line in section.lines.iter().filter(|line| !line.code().is_empty()) {
        let command = parse_command::parse(line.code()).map_err(|message| line.error(message))?;
        statements.push(Statement { line: line.number, range: line.range(), command });
    }
    Ok(statements)
}
