//! Finds each function's definition, and refuses recursion.

use rustc_hash::FxHashMap;

use super::reach::Reach;
use crate::hir::{FunctionId, Program, Shader};
use crate::report::Report;

/// Gives `main`.
pub fn resolve_calls(
    program: &mut Program,
    shader: &Shader,
    report: &mut Report,
) -> Option<FunctionId> {
    let key = |program: &Program, id: FunctionId| program[id].signature.describe(&program[id].name);
    let mut definitions = FxHashMap::default();
    for &id in shader.functions.iter().filter(|&&id| program[id].body.is_some()) {
        if let Some(other) = definitions.insert(key(program, id), id) {
            report.conflict(
                program[id].span,
                format!("`{}` is defined in two shaders", key(program, id)),
                program[other].span,
            );
        }
    }
    for &id in &shader.functions {
        program[id].defined_by = definitions
            .get(&key(program, id))
            .copied()
            .filter(|&it| program[it].signature == program[id].signature);
    }
    let Some(&main) = definitions.get("main()") else {
        report.error(
            shader.span,
            format!("this {} shader has no `void main()`", shader.stage.long_name()),
        );
        return None;
    };
    let lacks_definitions = shader.functions.iter().any(|&id| program[id].defined_by.is_none());
    if lacks_definitions {
        for (callee, call) in Reach::of(program, shader, main).undefined_calls {
            let message = format!("`{}` is declared, but never defined", key(program, callee));
            report.conflict(program[call].span, message, program[callee].span);
        }
    }
    check_recursion(program, &shader.functions, report);
    Some(main)
}

pub fn check_recursion(program: &Program, functions: &[FunctionId], report: &mut Report) {
    // A depth-first search with a stack of its own: for each function seen, whether it is still on that stack.
    let mut is_open = FxHashMap::default();
    for &root in functions {
        let mut stack = Vec::new();
        is_open.entry(root).or_insert_with(|| {
            stack.push((root, program[root].calls.iter()));
            true
        });
        while let Some((caller, calls)) = stack.last_mut() {
            let Some(&(callee, span)) = calls.next() else {
                is_open.insert(*caller, false);
                stack.pop();
                continue;
            };
            let callee = program[callee].defined_by.unwrap_or(callee);
            match is_open.get(&callee) {
                Some(true) => report.error(
                    span,
                    format!(
                        "`{}` calls itself through this call, and GLSL has no recursion",
                        program[callee].name
                    ),
                ),
                Some(false) => {}
                None => {
                    is_open.insert(callee, true);
                    stack.push((callee, program[callee].calls.iter()));
                }
            }
        }
    }
}
