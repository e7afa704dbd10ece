//! Splits the debug logs of real Mesa (`RADV_DEBUG`, `AMD_DEBUG`, `R600_DEBUG`, `R600_NIR_DEBUG`) into shaders and steps.
//!
//! Every line of a log lands in some step, and a line that means nothing to us stays plain text there.

mod group;
mod listing;
mod sections;
mod tokens;

use base::log::{Log, LogShader, LogStep};

use sections::{Dialect, Section};

/// Gives the tooltip for an opcode or a block kind.
pub type Glossary<'a> = &'a dyn Fn(&str) -> Option<&'static str>;

/// `None` if nothing in the text looks like Mesa's output.
pub fn read(text: &str, glossary: Glossary) -> Option<Log> {
    let shaders: Vec<_> =
        group::by_shader(sections::split(text)).iter().map(|steps| shader(text, steps, glossary)).collect();
    (!shaders.is_empty()).then_some(Log { shaders })
}

fn shader(text: &str, sections: &[Section], glossary: Glossary) -> LogShader {
    let step = |section: &Section| LogStep {
        title: section.title.clone(),
        kind: section.dialect.kind(),
        range: section.range.clone(),
        listing: listing::list(&text[section.range.clone()], section.dialect, glossary),
    };
    let spirv = sections.iter().find(|section| section.dialect == Dialect::Spirv).and_then(|section| {
        let text = &text[section.range.clone()];
        Some(format!("{}OpFunctionEnd\n", &text[text.find("; SPIR-V")?..text.rfind("OpFunctionEnd")?]))
    });
    LogShader {
        title: title(sections),
        internal: sections.iter().any(|section| section.internal),
        steps: sections.iter().map(step).collect(),
        spirv_text: spirv,
    }
}

fn title(sections: &[Section]) -> String {
    let mut stages: Vec<_> =
        sections.iter().flat_map(|section| &section.stages).map(|stage| (stage, stage.long_name())).collect();
    stages.sort();
    stages.dedup();
    let stages: Vec<&str> = stages.into_iter().map(|(_, name)| name).collect();
    let kind = if stages.is_empty() { "shader".to_owned() } else { format!("{} shader", stages.join(" + ")) };
    match sections.iter().find_map(|section| section.name.as_ref()) {
        Some(name) => format!("{kind} {name}"),
        None => kind,
    }
}
