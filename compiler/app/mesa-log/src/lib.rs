//! Splits the debug logs of real Mesa (`RADV_DEBUG`, `AMD_DEBUG`, `R600_DEBUG`, `R600_NIR_DEBUG`) into shaders and steps.
//!
//! Every line of a log lands in some step, and a line that means nothing to us stays plain text there.

mod code;
mod group;
mod listing;
mod log;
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
    let step = |section: &Section| LogStep {
        title: match section.stages[..] {
            [own] if stages.len() > 1 => format!("{} ({own})", section.title),
            _ => section.title.clone(),
        },
        stages: section.stages.clone(),
        kind: section.dialect.kind(),
        range: section.range.clone(),
        listing: listing::list(&text[section.range.clone()], section.dialect, glossary),
    };
    let spirv =
        sections.iter().find(|section| section.dialect == Dialect::Spirv).and_then(|section| {
            let text = &text[section.range.clone()];
            Some(format!(
                "{}OpFunctionEnd\n",
                text.get(text.find("; SPIR-V")?..text.rfind("OpFunctionEnd")?)?
            ))
        });
    let mut steps: Vec<LogStep> = sections.iter().map(step).collect();
    let mut code = Code::default();
    for (index, _) in
        sections.iter().enumerate().filter(|(_, section)| section.dialect == Dialect::Gcn)
    {
        code.add(index, &mut steps[index].listing.lines);
    }
    LogShader {
        title: title(sections, stages),
        internal: sections.iter().any(|section| section.internal),
        steps,
        spirv_text: spirv,
        code: code.instructions,
    }
}

fn stages(sections: &[Section]) -> Vec<Stage> {
    Stage::ALL
        .into_iter()
        .filter(|stage| sections.iter().any(|section| section.stages.contains(stage)))
        .collect()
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
