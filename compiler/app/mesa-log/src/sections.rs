//! Finds where each dump starts, and what its first lines say about its shader.

use std::ops::Range;

use core_pipeline::Stage;
use core_session::IrKind;

/// In the order in which a compiler prints them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dialect {
    Spirv,
    Nir,
    Aco,
    /// The IR of Mesa's R600 back end.
    Sfn,
    Gcn,
    Bytecode,
    Statistics,
}

impl Dialect {
    pub fn kind(self) -> IrKind {
        match self {
            Self::Spirv => IrKind::Spirv,
            Self::Nir => IrKind::Nir,
            Self::Aco => IrKind::Aco,
            Self::Sfn => IrKind::Clauses,
            Self::Gcn | Self::Bytecode | Self::Statistics => IrKind::Isa,
        }
    }
}

pub struct Section {
    pub dialect: Dialect,
    pub title: String,
    pub range: Range<usize>,
    pub stages: Vec<Stage>,
    /// What tells two shaders of one stage apart: NIR's hash of the source, or the R600 back end's number.
    pub identity: Option<String>,
    pub name: Option<String>,
    pub internal: bool,
}

/// Each stage as NIR, SPIR-V, ACO, the R600 back end and the headings of disassembly name it.
const STAGE_NAMES: [(Stage, [&str; 5]); 6] = [
    (Stage::Vertex, ["MESA_SHADER_VERTEX", "Vertex", "VS", "VS", "Vertex Shader"]),
    (
        Stage::TessControl,
        [
            "MESA_SHADER_TESS_CTRL",
            "TessellationControl",
            "TCS",
            "TCS",
            "Tessellation Control Shader",
        ],
    ),
    (
        Stage::TessEval,
        [
            "MESA_SHADER_TESS_EVAL",
            "TessellationEvaluation",
            "TES",
            "TES",
            "Tessellation Evaluation Shader",
        ],
    ),
    (Stage::Geometry, ["MESA_SHADER_GEOMETRY", "Geometry", "GS", "GS", "Geometry Shader"]),
    (Stage::Fragment, ["MESA_SHADER_FRAGMENT", "Fragment", "FS", "FS", "Pixel Shader"]),
    (Stage::Compute, ["MESA_SHADER_COMPUTE", "GLCompute", "CS", "CS", "Compute Shader"]),
];

fn stage_named(name: &str) -> Option<Stage> {
    STAGE_NAMES.iter().find(|row| row.1.contains(&name)).map(|row| row.0)
}

/// The stages in a heading such as `Vertex Shader as ES + Geometry Shader`.
fn stages_in_heading(line: &str) -> Vec<Stage> {
    STAGE_NAMES.iter().filter(|row| line.contains(row.1[4])).map(|row| row.0).collect()
}

/// The dump that starts at `line`, with its title, and whether the line before is its heading.
fn start(line: &str, before: &str) -> Option<(Dialect, String, bool)> {
    let heading = |dialect, is_heading: bool, otherwise: &str| {
        Some((
            dialect,
            if is_heading { before.trim_end_matches(':') } else { otherwise }.to_owned(),
            is_heading,
        ))
    };
    let names_stages = !stages_in_heading(before).is_empty();
    match line {
        "SPIR-V assembly:" => heading(Dialect::Spirv, false, "SPIR-V"),
        "disasm:" => Some((Dialect::Gcn, "Disassembly".into(), names_stages)),
        "*** SHADER STATS ***" => Some((Dialect::Statistics, "Statistics".into(), names_stages)),
        _ if line.starts_with("shader: MESA_SHADER_") && before.starts_with("-- NIR") => {
            Some((Dialect::Nir, "NIR".into(), true))
        }
        _ if line.starts_with("shader: MESA_SHADER_") => {
            heading(Dialect::Nir, before.starts_with("NIR ") || before.starts_with("nir_"), "NIR")
        }
        _ if line.starts_with("ACO shader stage:") => {
            heading(Dialect::Aco, before.ends_with(':'), "ACO IR")
        }
        _ if line.strip_prefix("Shader: ").is_some_and(|number| number.parse::<u32>().is_ok()) => {
            heading(
                Dialect::Sfn,
                before.starts_with("Shader after") || before.ends_with(" shader"),
                "Shader",
            )
        }
        _ if line.starts_with("bytecode ") && line.contains(" dw -- ") => {
            heading(Dialect::Bytecode, false, "Bytecode")
        }
        _ if line.starts_with("Shader ") && line.ends_with(" disassembly:") => {
            Some((Dialect::Gcn, line.trim_end_matches(':').into(), names_stages))
        }
        _ => None,
    }
}

/// The dialect of a line from the middle of a dump.
fn dialect_of_fragment(line: &str) -> Option<Dialect> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let is_hex = |word: &str| word.len() == 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_address = |word: &str| word.len() == 4 && word.bytes().all(|byte| byte.is_ascii_digit());
    match words[..] {
        ["/*", "logical", "preds:", ..] | ["p_logical_start" | "p_logical_end"] => {
            Some(Dialect::Aco)
        }
        ["s1:" | "s2:" | "v1:" | "v2:", value, ..] if value.contains('%') => Some(Dialect::Aco),
        ["con" | "div", _, value, "=", ..] | ["32" | "1", value, "=", ..]
            if value.starts_with('%') =>
        {
            Some(Dialect::Nir)
        }
        ["ALU_GROUP_BEGIN"] | ["BLOCK", "START"] => Some(Dialect::Sfn),
        [address, first, second, ..] if is_address(address) && is_hex(first) && is_hex(second) => {
            Some(Dialect::Bytecode)
        }
        [opcode, .., ";", word] | [opcode, .., ";", word, _]
            if is_hex(word) && opcode.contains('_') =>
        {
            Some(Dialect::Gcn)
        }
        _ => None,
    }
}

impl Section {
    fn new(dialect: Dialect, title: String, start: usize) -> Self {
        Self {
            dialect,
            title,
            range: start..start,
            stages: Vec::new(),
            identity: None,
            name: None,
            internal: false,
        }
    }

    fn learn(&mut self, line: &str) {
        let (key, value) = line.split_once(": ").unwrap_or((line, ""));
        match (self.dialect, key) {
            (Dialect::Spirv, _) => {
                self.stages.extend(
                    line.trim()
                        .strip_prefix("OpEntryPoint ")
                        .and_then(|rest| stage_named(rest.split(' ').next()?)),
                );
            }
            (Dialect::Nir, "shader") => self.stages.extend(stage_named(value)),
            (Dialect::Nir, "source_blake3") | (Dialect::Sfn, "Shader") => {
                self.identity = Some(value.into())
            }
            (Dialect::Nir, "name") => {
                self.internal = value.starts_with("TTN") || value.starts_with("meta_");
                self.name = Some(value.into());
            }
            // The copy shader is the driver's, but it is a part of the user's pipeline.
            (Dialect::Nir, "internal") => {
                self.internal |= value == "true" && self.name.as_deref() != Some("gs_copy")
            }
            (Dialect::Aco, "ACO shader stage") => {
                self.stages.extend(
                    value.split(['(', ')']).nth(1).unwrap_or("").split('+').filter_map(stage_named),
                );
            }
            (Dialect::Sfn, _) if self.stages.is_empty() => self.stages.extend(stage_named(line)),
            _ => {}
        }
    }
}

/// The sections cover the whole text, unless there are none.
pub fn split(text: &str) -> Vec<Section> {
    let (mut sections, mut before, mut offset) = (Vec::<Section>::new(), ("", 0), 0);
    // radeonsi prints the hash of the source in a key, some lines ahead of the disassembly.
    let mut hash_in_key = None;
    for whole in text.split_inclusive('\n') {
        let line = whole.trim_end().trim_start_matches('\u{feff}');
        if let Some(hash) = line.strip_prefix("  source_blake3 = ") {
            hash_in_key = Some(hash.to_owned());
        }
        if let Some((dialect, title, has_heading)) = start(line, before.0) {
            let start = if has_heading { before.1 } else { offset };
            let start = sections.last_mut().map_or(0, |previous| {
                previous.range.end = start.max(previous.range.start);
                previous.range.end
            });
            let stages = if has_heading { stages_in_heading(before.0) } else { Vec::new() };
            let identity = hash_in_key.take();
            sections.push(Section { stages, identity, ..Section::new(dialect, title, start) });
        } else if sections.is_empty() {
            sections.extend(
                dialect_of_fragment(line).map(|dialect| Section::new(dialect, "Excerpt".into(), 0)),
            );
        }
        (before, offset) = ((line, offset), offset + whole.len());
        if let Some(section) = sections.last_mut() {
            section.range.end = offset;
            section.learn(line);
        }
    }
    sections
}
