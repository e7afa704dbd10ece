//! `#pragma`. GLSL says to ignore those that a compiler does not know.

use core_pipeline::Stage;

use super::Preprocessor;
use crate::token::Token;

/// As glslc spells them.
const STAGES: [(&str, Stage); 6] = [
    ("vertex", Stage::Vertex),
    ("tesscontrol", Stage::TessControl),
    ("tesseval", Stage::TessEval),
    ("geometry", Stage::Geometry),
    ("fragment", Stage::Fragment),
    ("compute", Stage::Compute),
];

impl Preprocessor<'_> {
    pub(super) fn pragma(&mut self, directive: &Token, rest: &[Token]) {
        let words: Vec<&str> = rest.iter().map(|token| &*token.text).collect();
        match words[..] {
            ["once", ..] => drop(self.included_once.insert(directive.span.file)),
            ["STDGL", "invariant", "(", "all", ")"] if self.unit.language.since(120, 100) => {
                self.unit.all_invariant = Some(directive.span);
            }
            ["shader_stage", "(", _, ")"] => self.declare_stage(&rest[2]),
            ["shader_stage", ..] => {
                self.report.error(rest[0].span, "write this as `#pragma shader_stage(vertex)`")
            }
            _ => {}
        }
    }

    fn declare_stage(&mut self, name: &Token) {
        let Some(&(_, stage)) = STAGES.iter().find(|row| name.is(row.0)) else {
            let message = format!("`{}` is not a stage that can be compiled", name.text);
            let help = format!("the stages are {}", STAGES.map(|row| row.0).join(", "));
            return self.report.error_with_help(name.span, message, help);
        };
        if self.unit.declared_stage.replace(stage).is_some_and(|earlier| earlier != stage) {
            self.report.error(name.span, "this contradicts an earlier `#pragma shader_stage`");
        }
    }
}
