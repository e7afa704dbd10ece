//! Finds each function's definition, and refuses recursion.

use hir::{FunctionId, Program};
use preprocess::Report;
use rustc_hash::FxHashMap;

use super::reach::Reach;
use crate::shader::Shader;
use crate::type_names::spell_call;

/// The name with the parameters' types, by which units know each other's functions.
fn link_name(program: &Program, id: FunctionId) -> String {
    spell_call(&program[id].name, program[id].signature.parameter_types())
}

/// Sets every function's `defined_by`, and gives `main`.
pub fn resolve_calls(
    program: &mut Program,
    shader: &Shader,
    report: &mut Report,
) -> Option<FunctionId> {
    let mut definitions = FxHashMap::default();
    for &id in shader.functions.iter().filter(|&&id| program[id].body.is_some()) {
        if let Some(other) = definitions.insert(link_name(program, id), id) {
            let message = format!("`{}` is defined in two shaders", link_name(program, id));
            report.conflict(program[id].span, message, program[other].span);
        }
    }
    for &id in &shader.functions {
        // The result and the parameters' modes must match too.
        if let Some(&definition) = definitions.get(&link_name(program, id))
            && program[definition].signature == program[id].signature
        {
            program[id].defined_by = Some(definition);
        }
    }
    let Some(&main) = definitions.get("main()") else {
        let stage = shader.stage.long_name();
        report.error(shader.span, format!("this {stage} shader has no `void main()`"));
        return None;
    };
    let lacks_definitions = shader.functions.iter().any(|&id| program[id].defined_by.is_none());
    if lacks_definitions {
        let mut undefined = Reach::of(program, shader, main).undefined_calls;
        undefined.retain(|(callee, _)| !program.inline_spirv.instructions.contains_key(callee));
        for (callee, call) in undefined {
            let message =
                format!("`{}` is declared, but never defined", link_name(program, callee));
            report.conflict(program[call].span, message, program[callee].span);
        }
    }
    check_recursion(program, &shader.functions, report);
    Some(main)
}

pub fn check_recursion(program: &Program, functions: &[FunctionId], report: &mut Report) {
    for (callee, span) in program.recursive_calls(functions) {
        let name = &program[callee].name;
        let message = format!("`{name}` calls itself through this call, and GLSL has no recursion");
        report.error(span, message);
    }
}
