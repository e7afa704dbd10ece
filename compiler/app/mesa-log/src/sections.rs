//! Finds where each dump starts, and what its first lines say about its shader.

use std::ops::Range;

use core_pipeline::Stage;
use core_session::IrKind;
use strum::{Display, EnumString};

/// In the order in which a compiler prints them. Links hold their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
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

/// One dump, up to the start of the next.
pub struct Section {
    pub dialect: Dialect,
    pub title: String,
    pub range: Range<usize>,
    /// The line that shows what kind of dump it is. Before it may be a heading, or other output.
    pub first_line: usize,
    /// It starts in the middle of a dump.
    pub is_excerpt: bool,
    pub stages: Vec<Stage>,
    /// What tells two shaders of one stage apart: NIR's hash of the source, RADV's of the
    /// pipeline, or the R600 back end's number.
    pub identity: Option<String>,
    pub name: Option<String>,
    pub internal: bool,
    /// A disassembly that Mesa could not make, since its LLVM does not know the chip.
    pub is_missing: bool,
}

/// The stage as NIR, SPIR-V, the two back ends or a heading names it.
fn stage_named(name: &str) -> Option<Stage> {
    Some(match name {
        "MESA_SHADER_VERTEX" | "Vertex" | "VS" => Stage::Vertex,
        "MESA_SHADER_TESS_CTRL" | "TessellationControl" | "TCS" => Stage::TessControl,
        "MESA_SHADER_TESS_EVAL" | "TessellationEvaluation" | "TES" => Stage::TessEval,
        "MESA_SHADER_GEOMETRY" | "Geometry" | "GS" => Stage::Geometry,
        "MESA_SHADER_TASK" | "TaskEXT" | "TS" => Stage::Task,
        "MESA_SHADER_MESH" | "MeshEXT" | "MS" => Stage::Mesh,
        "MESA_SHADER_FRAGMENT" | "Fragment" | "FS" => Stage::Fragment,
        "MESA_SHADER_COMPUTE" | "GLCompute" | "CS" => Stage::Compute,
        _ => return HEADINGS.iter().find(|&&(_, words)| words == name).map(|&(stage, _)| stage),
    })
}

/// How the heading of a disassembly names each stage.
const HEADINGS: [(Stage, &str); 8] = [
    (Stage::Vertex, "Vertex Shader"),
    (Stage::TessControl, "Tessellation Control Shader"),
    (Stage::TessEval, "Tessellation Evaluation Shader"),
    (Stage::Geometry, "Geometry Shader"),
    (Stage::Task, "Task Shader"),
    (Stage::Mesh, "Mesh Shader"),
    (Stage::Fragment, "Pixel Shader"),
    (Stage::Compute, "Compute Shader"),
];

/// The stages in a heading such as `Vertex Shader as ES + Geometry Shader`.
fn stages_in_heading(line: &str) -> Vec<Stage> {
    HEADINGS.iter().filter(|(_, words)| line.contains(words)).map(|&(stage, _)| stage).collect()
}

/// What the first line of a dump tells.
struct Start<'a> {
    dialect: Dialect,
    title: &'a str,
    /// The line before belongs to the dump too.
    has_heading: bool,
}

/// `None` unless a dump starts at `line`.
fn start<'a>(line: &'a str, before: &'a str) -> Option<Start<'a>> {
    let titled = |dialect, title, has_heading| Some(Start { dialect, title, has_heading });
    // An IR's heading names the pass, and so makes a better title than the IR's name.
    let titled_by_heading = |dialect, otherwise, has_heading: bool| {
        let title = if has_heading { before.trim_end_matches(':') } else { otherwise };
        titled(dialect, title, has_heading)
    };
    let names_stages = !stages_in_heading(before).is_empty();
    let is_number = |text: &str| text.parse::<u32>().is_ok();

    if line == "SPIR-V assembly:" {
        titled(Dialect::Spirv, "SPIR-V", false)
    } else if line == "disasm:" {
        titled(Dialect::Gcn, "Disassembly", names_stages)
    } else if line == "*** SHADER STATS ***" {
        titled(Dialect::Statistics, "Statistics", names_stages)
    } else if line.starts_with("shader: MESA_SHADER_") && before.starts_with("-- NIR") {
        titled(Dialect::Nir, "NIR", true)
    } else if line.starts_with("shader: MESA_SHADER_") {
        let has_heading = before.starts_with("NIR ") || before.starts_with("nir_");
        titled_by_heading(Dialect::Nir, "NIR", has_heading)
    } else if line.starts_with("ACO shader stage:") {
        titled_by_heading(Dialect::Aco, "ACO IR", before.ends_with(':'))
    } else if line.strip_prefix("Shader: ").is_some_and(is_number) {
        let has_heading = before.starts_with("Shader after") || before.ends_with(" shader");
        titled_by_heading(Dialect::Sfn, "Shader", has_heading)
    } else if line.starts_with("bytecode ") && line.contains(" dw -- ") {
        titled(Dialect::Bytecode, "Bytecode", false)
    } else if line.starts_with("Shader ") && line.ends_with(" disassembly:") {
        titled(Dialect::Gcn, line.trim_end_matches(':'), names_stages)
    } else {
        None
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
        [opcode, .., ";", word] | [opcode, .., ";", word, _] | [opcode, .., ";", word, _, _]
            if is_hex(word) && opcode.contains('_') =>
        {
            Some(Dialect::Gcn)
        }
        _ => None,
    }
}

impl Section {
    fn new(dialect: Dialect, title: String, start: usize, first_line: usize) -> Self {
        Self {
            dialect,
            title,
            range: start..start,
            first_line,
            is_excerpt: false,
            stages: Vec::new(),
            identity: None,
            name: None,
            internal: false,
            is_missing: false,
        }
    }

    /// Takes from one of the section's lines what it says of the shader.
    fn read_line(&mut self, line: &str) {
        let (key, value) = line.split_once(": ").unwrap_or((line, ""));
        match (self.dialect, key) {
            (Dialect::Spirv, _) => {
                if let Some(operands) = line.trim().strip_prefix("OpEntryPoint ") {
                    self.stages.extend(operands.split(' ').next().and_then(stage_named));
                }
            }
            (Dialect::Nir, "shader") => self.stages.extend(stage_named(value)),
            (Dialect::Nir, "source_blake3" | "source_sha1")
            | (Dialect::Statistics, "Driver pipeline hash")
            | (Dialect::Sfn, "Shader") => self.identity = Some(value.into()),
            (Dialect::Nir, "name") => {
                self.internal = value.starts_with("TTN") || value.starts_with("meta_");
                self.name = Some(value.into());
            }
            // The copy shader is the driver's, but it is a part of the user's pipeline.
            (Dialect::Nir, "internal") => {
                self.internal |= value == "true" && self.name.as_deref() != Some("gs_copy")
            }
            (Dialect::Aco, "ACO shader stage") => {
                // The value is such as `SW (VS+GS), HW (LEGACY_GEOMETRY_SHADER)`.
                let api_stages = value.split(['(', ')']).nth(1).unwrap_or("");
                self.stages.extend(api_stages.split('+').filter_map(stage_named));
            }
            (Dialect::Gcn, _) => {
                self.is_missing |= line.starts_with("Shader disassembly is not supported")
            }
            (Dialect::Sfn, _) if self.stages.is_empty() => self.stages.extend(stage_named(line)),
            _ => {}
        }
    }
}

/// The sections cover the whole text, unless there are none.
pub fn split(text: &str) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    let mut offset = 0;
    let mut line_before = "";
    let mut offset_before = 0;
    // radeonsi prints the hash of the source in a key, some lines ahead of the disassembly.
    let mut hash_in_key = None;
    for whole in text.split_inclusive('\n') {
        let line = whole.trim_end().trim_start_matches('\u{feff}');
        if let Some(hash) = line.strip_prefix("  source_blake3 = ") {
            hash_in_key = Some(hash.to_owned());
        }

        if let Some(Start { dialect, title, has_heading }) = start(line, line_before) {
            // The first section also takes whatever came before it.
            let mut boundary = 0;
            if let Some(previous) = sections.last_mut() {
                boundary = if has_heading { offset_before } else { offset };
                boundary = boundary.max(previous.range.start);
                previous.range.end = boundary;
            }
            let mut section = Section::new(dialect, title.to_owned(), boundary, offset);
            section.identity = hash_in_key.take();
            if has_heading {
                section.stages = stages_in_heading(line_before);
            }
            sections.push(section);
        } else if sections.is_empty()
            && let Some(dialect) = dialect_of_fragment(line)
        {
            let section = Section::new(dialect, "Excerpt".into(), 0, offset);
            sections.push(Section { is_excerpt: true, ..section });
        }

        line_before = line;
        offset_before = offset;
        offset += whole.len();
        if let Some(section) = sections.last_mut() {
            section.range.end = offset;
            section.read_line(line);
        }
    }
    sections
}
