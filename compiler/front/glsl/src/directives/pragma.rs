//! `#pragma`. GLSL says to ignore those that a compiler does not know.

use core_pipeline::Stage;
use preprocess::{Report, Token};

use crate::shadertoy;
use crate::source::Preprocessed;

/// As glslc spells them.
const STAGES: [(&str, Stage); 8] = [
    ("vertex", Stage::Vertex),
    ("tesscontrol", Stage::TessControl),
    ("tesseval", Stage::TessEval),
    ("geometry", Stage::Geometry),
    ("task", Stage::Task),
    ("mesh", Stage::Mesh),
    ("fragment", Stage::Fragment),
    ("compute", Stage::Compute),
];

pub fn obey(unit: &mut Preprocessed, directive: &Token, rest: &[Token], report: &mut Report) {
    let words: Vec<&str> = rest.iter().map(|token| &*token.text).collect();
    match words[..] {
        ["STDGL", "invariant", "(", "all", ")"] if unit.language.since(120, 100) => {
            unit.all_invariant = Some(directive.span);
        }
        ["use_vulkan_memory_model"] => unit.memory_model = Some(directive.span),
        ["shader_stage", "(", _, ")"] => declare_stage(unit, &rest[2], report),
        ["shader_stage", ..] => {
            report.error(rest[0].span, "write this as `#pragma shader_stage(vertex)`");
        }
        ["shadertoy_channel", ..] => shadertoy::declare_channel(unit, rest, report),
        _ => {}
    }
}

fn declare_stage(unit: &mut Preprocessed, name: &Token, report: &mut Report) {
    let Some(&(_, stage)) = STAGES.iter().find(|(spelling, _)| name.is(spelling)) else {
        let message = format!("`{}` is not a stage that can be compiled", name.text);
        let spellings = STAGES.map(|(spelling, _)| spelling);
        let help = format!("the stages are {}", spellings.join(", "));
        return report.error_with_help(name.span, message, help);
    };
    if unit.declared_stage.is_some_and(|earlier| earlier != stage) {
        report.error(name.span, "this contradicts an earlier `#pragma shader_stage`");
    }
    unit.declared_stage = Some(stage);
}
