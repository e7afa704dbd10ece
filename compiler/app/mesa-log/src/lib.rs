//! Splits the debug logs of real Mesa (`RADV_DEBUG`, `AMD_DEBUG`, `R600_DEBUG`, `R600_NIR_DEBUG`)
//! into shaders and steps.
//!
//! `sections` finds where each dump starts, `group` gives the dumps to their shaders, `listing`,
//! `tokens` and `operands` make a listing of each, and `code` picks out the machine instructions.
//! Every line of a log lands in some step, and a line that means nothing to us stays plain text
//! there.

mod code;
mod group;
mod listing;
mod log;
mod operands;
mod sections;
mod tokens;

use core_pipeline::Stage;

use code::Code;
pub use log::{Destination, Log, LogInstruction, LogShader, LogStep};
use sections::{Dialect, Section};

/// Gives the tooltip for an opcode or a block kind.
pub type Glossary<'a> = &'a dyn Fn(&str) -> Option<&'static str>;

/// `None` if nothing in the text looks like Mesa's output.
pub fn read(text: &str, glossary: Glossary) -> Option<Log> {
    let mut shaders = Vec::new();
    let mut after_geometry = false;
    for sections in group::by_shader(sections::split(text)) {
        let stages = stages(&sections);
        let mut shader = shader(text, &sections, &stages, glossary);
        // The r600 driver prints a geometry shader's copy shader next, as bare bytecode.
        if after_geometry && matches!(&sections[..], [only] if only.dialect == Dialect::Bytecode) {
            shader.title = "GS copy shader".to_owned();
        }
        after_geometry = stages == [Stage::Geometry];
        shaders.push(shader);
    }
    (!shaders.is_empty()).then_some(Log { shaders })
}

fn shader(text: &str, sections: &[Section], stages: &[Stage], glossary: Glossary) -> LogShader {
    let mut steps = Vec::new();
    let mut code = Code::default();
    for (index, section) in sections.iter().enumerate() {
        let mut listing = listing::list(&text[section.range.clone()], section.dialect, glossary);
        if section.dialect == Dialect::Gcn {
            code.add(index, &mut listing.lines);
        }
        // A merged shader has a step of the same title for each of its stages.
        let title = match section.stages[..] {
            [own] if stages.len() > 1 => format!("{} ({own})", section.title),
            _ => section.title.clone(),
        };
        steps.push(LogStep {
            title,
            stages: section.stages.clone(),
            kind: section.dialect.kind(),
            range: section.range.clone(),
            listing,
        });
    }

    let spirv = sections.iter().find(|section| section.dialect == Dialect::Spirv);
    LogShader {
        title: title(sections, stages),
        internal: sections.iter().any(|section| section.internal),
        steps,
        spirv_text: spirv.and_then(|section| spirv_module(&text[section.range.clone()])),
        code: code.instructions,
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
