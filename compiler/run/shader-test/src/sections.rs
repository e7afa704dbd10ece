//! Splits a file into its bracketed sections.

use std::ops::Range;

use core_pipeline::Stage;

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionKind {
    Require,
    Shader(Stage),
    /// The same shader as the stage's GLSL, which piglit keeps for drivers that take SPIR-V.
    SpirvTwin(Stage),
    Passthrough,
    VertexData,
    Test,
}

const HEADERS: &[(&str, SectionKind)] = &[
    ("[require]", SectionKind::Require),
    ("[vertex shader]", SectionKind::Shader(Stage::Vertex)),
    ("[vertex shader passthrough]", SectionKind::Passthrough),
    ("[tessellation control shader]", SectionKind::Shader(Stage::TessControl)),
    ("[tessellation evaluation shader]", SectionKind::Shader(Stage::TessEval)),
    ("[geometry shader]", SectionKind::Shader(Stage::Geometry)),
    ("[fragment shader]", SectionKind::Shader(Stage::Fragment)),
    ("[compute shader]", SectionKind::Shader(Stage::Compute)),
    ("[vertex shader spirv]", SectionKind::SpirvTwin(Stage::Vertex)),
    ("[tessellation control shader spirv]", SectionKind::SpirvTwin(Stage::TessControl)),
    ("[tessellation evaluation shader spirv]", SectionKind::SpirvTwin(Stage::TessEval)),
    ("[geometry shader spirv]", SectionKind::SpirvTwin(Stage::Geometry)),
    ("[fragment shader spirv]", SectionKind::SpirvTwin(Stage::Fragment)),
    ("[compute shader spirv]", SectionKind::SpirvTwin(Stage::Compute)),
    ("[vertex data]", SectionKind::VertexData),
    ("[test]", SectionKind::Test),
];

impl SectionKind {
    pub fn of_header(line: &str) -> Option<Self> {
        HEADERS.iter().find(|(header, _)| line.starts_with(header)).map(|&(_, kind)| kind)
    }
}

/// One line of the file, with its line ending.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub number: u32,
    pub start: usize,
    pub text: &'a str,
}

impl<'a> Line<'a> {
    /// The line without its comment and surrounding space.
    pub fn code(&self) -> &'a str {
        self.text.split('#').next().unwrap_or_default().trim()
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.trim_end().len()
    }

    pub fn error(&self, message: String) -> Error {
        Error { line: self.number, range: self.range(), message }
    }

    /// Tells a header from GLSL that happens to start with a bracket, such as `[[unroll]]` or `[i]
    /// = 0;`.
    fn looks_like_header(&self) -> bool {
        let name = self.text.trim_end().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        name.is_some_and(|name| {
            name.len() > 3 && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b' ')
        })
    }
}

pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let body = text.trim_start_matches('\u{feff}');
    let mut next = text.len() - body.len();
    body.split_inclusive('\n').zip(1..).map(move |(text, number)| {
        let start = next;
        next += text.len();
        Line { number, start, text }
    })
}

pub struct Section<'a> {
    pub kind: SectionKind,
    pub header: Range<usize>,
    pub body: Range<usize>,
    pub lines: Vec<Line<'a>>,
}

/// Text before the first header is a comment.
pub fn split(text: &str) -> Result<Vec<Section<'_>>, Error> {
    let mut sections: Vec<Section> = Vec::new();
    for line in lines(text) {
        let end = line.start + line.text.len();
        if let Some(kind) = SectionKind::of_header(line.text) {
            let header = line.range();
            sections.push(Section { kind, header, body: end..end, lines: Vec::new() });
        } else if let Some(section) = sections.last_mut() {
            if line.looks_like_header() {
                let message = format!("the section `{}` is not supported", line.text.trim_end());
                return Err(line.error(message));
            }
            section.body.end = end;
            section.lines.push(line);
        }
    }
    Ok(sections)
}
