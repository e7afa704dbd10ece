//! Where a log's shaders and steps are, without their listings.
//!
//! A listing takes ten times the room of its text. So a large log is outlined first, and a step is
//! listed only when somebody looks at it.

use std::ops::Range;

use core_listing::Listing;
use core_pipeline::Stage;

use crate::code::Code;
use crate::sections::{self, Dialect, Section};
use crate::{Glossary, LogShader, LogStep, group, listing};

pub struct ShaderOutline {
    pub title: String,
    /// The driver made it for its own use, as for a clear or a blit.
    pub internal: bool,
    /// In pipeline order.
    pub stages: Vec<Stage>,
    /// The hashes of its stages' sources or, if the log has none, that of its pipeline.
    pub hashes: Vec<String>,
    pub steps: Vec<StepOutline>,
}

pub struct StepOutline {
    pub title: String,
    /// The title without the stage, which only a merged shader's steps have.
    pub heading: String,
    pub dialect: Dialect,
    /// As in [`LogStep`], and so is `range`.
    pub stages: Vec<Stage>,
    pub range: Range<usize>,
    /// It starts in the middle of a dump.
    pub is_excerpt: bool,
    /// The offset of the first line that is known to be the dump's.
    pub(crate) first_line: usize,
}

/// Empty if nothing in the text looks like Mesa's output.
pub fn outline(text: &str) -> Vec<ShaderOutline> {
    let mut shaders = Vec::new();
    let mut after_geometry = false;
    for sections in group::by_shader(sections::split(text)) {
        let is_bare_bytecode = matches!(&sections[..], [only] if only.dialect == Dialect::Bytecode);
        let mut shader = ShaderOutline::of(sections);
        // The r600 driver prints a geometry shader's copy shader next, as bare bytecode.
        if after_geometry && is_bare_bytecode {
            shader.title = "GS copy shader".to_owned();
        }
        after_geometry = shader.stages == [Stage::Geometry];
        shaders.push(shader);
    }
    shaders
}

impl ShaderOutline {
    fn of(sections: Vec<Section>) -> Self {
        let stages = stages(&sections);
        let step = |section: Section| StepOutline {
            // A merged shader has a step of the same title for each of its stages.
            title: match section.stages[..] {
                [own] if stages.len() > 1 => format!("{} ({own})", section.title),
                _ => section.title.clone(),
            },
            heading: section.title,
            dialect: section.dialect,
            stages: section.stages,
            range: section.range,
            is_excerpt: section.is_excerpt,
            first_line: section.first_line,
        };
        Self {
            title: title(&sections, &stages),
            internal: sections.iter().any(|section| section.internal),
            hashes: hashes(&sections),
            steps: sections.into_iter().map(step).collect(),
            stages,
        }
    }

    /// Lists every step. `text` is the whole log, here and below.
    pub fn read(&self, text: &str, glossary: Glossary) -> LogShader {
        self.read_steps(text, glossary, |_| true)
    }

    /// Lists only the machine code. The other steps have no lines.
    pub fn read_code(&self, text: &str) -> LogShader {
        let is_code =
            |step: usize| matches!(self.steps[step].dialect, Dialect::Gcn | Dialect::Bytecode);
        self.read_steps(text, &|_| None, is_code)
    }

    pub fn list_step(&self, text: &str, step: usize, glossary: Glossary) -> Listing {
        // The addresses of a disassembly go on from those of the parts before it.
        let is_gcn = |step: usize| self.steps[step].dialect == Dialect::Gcn;
        if !is_gcn(step) {
            return self.steps[step].list(text, glossary);
        }
        let is_needed = |other: usize| other <= step && is_gcn(other);
        self.read_steps(text, glossary, is_needed).steps.swap_remove(step).listing
    }

    fn read_steps(
        &self,
        text: &str,
        glossary: Glossary,
        is_wanted: impl Fn(usize) -> bool,
    ) -> LogShader {
        let mut steps = Vec::new();
        let mut code = Code::default();
        for (index, step) in self.steps.iter().enumerate() {
            let mut listing =
                if is_wanted(index) { step.list(text, glossary) } else { Listing::default() };
            if step.dialect == Dialect::Gcn {
                code.add(index, &mut listing.lines);
            }
            steps.push(LogStep {
                title: step.title.clone(),
                stages: step.stages.clone(),
                kind: step.dialect.kind(),
                range: step.range.clone(),
                listing,
            });
        }

        let spirv = self.steps.iter().find(|step| step.dialect == Dialect::Spirv);
        LogShader {
            title: self.title.clone(),
            internal: self.internal,
            steps,
            spirv_text: spirv.and_then(|step| spirv_module(&text[step.range.clone()])),
            code: code.instructions,
        }
    }
}

impl StepOutline {
    fn list(&self, text: &str, glossary: Glossary) -> Listing {
        listing::list(text[self.range.clone()].lines(), self.dialect, glossary)
    }

    pub fn line_count(&self, text: &str) -> usize {
        text[self.range.clone()].lines().count()
    }
}

/// The module alone, without what the driver printed around it.
fn spirv_module(section: &str) -> Option<String> {
    let start = section.find("; SPIR-V")?;
    let end = section.rfind("OpFunctionEnd")?;
    Some(format!("{}OpFunctionEnd\n", section.get(start..end)?))
}

/// All that the sections name, in pipeline order.
fn stages(sections: &[Section]) -> Vec<Stage> {
    let is_named = |stage: &Stage| sections.iter().any(|section| section.stages.contains(stage));
    Stage::ALL.into_iter().filter(is_named).collect()
}

fn title(sections: &[Section], stages: &[Stage]) -> String {
    let stages: Vec<&str> = stages.iter().map(|stage| stage.long_name()).collect();
    let kind = if stages.is_empty() {
        "shader".to_owned()
    } else {
        format!("{} shader", stages.join(" + "))
    };
    match sections.iter().find_map(|section| section.name.as_ref()) {
        Some(name) => format!("{kind} {name}"),
        None => kind,
    }
}

fn hashes(sections: &[Section]) -> Vec<String> {
    let hashes_in = |dialects: &[Dialect]| {
        let sections = sections.iter().filter(|section| dialects.contains(&section.dialect));
        let mut hashes: Vec<String> = sections.filter_map(|it| it.identity.clone()).collect();
        // A shader that has no source has a hash of zeros.
        hashes
            .retain(|hash| hash.contains(|digit: char| digit.is_ascii_hexdigit() && digit != '0'));
        hashes.sort();
        hashes.dedup();
        hashes
    };
    let of_sources = hashes_in(&[Dialect::Nir, Dialect::Gcn]);
    if of_sources.is_empty() { hashes_in(&[Dialect::Statistics]) } else { of_sources }
}
