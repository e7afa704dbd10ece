//! OpenGL's uniforms and blocks are shared by name between all stages. Each stage keeps its own
//! variable, and the linker makes them alike.

use hir::{Key, Program, Variable, VariableId};
use preprocess::Report;
use rustc_hash::FxHashMap;

use super::agreement::reconcile;
use super::bindings::assign_bindings;
use super::locations::place_uniforms;
use super::sizes::settle;
use crate::api::{Options, Separation};
use crate::builtin::constants::COUNTER_BYTES;
use crate::gate::NEVER;
use crate::language::Version;
use crate::shader::Shader;

pub fn link_uniforms(
    program: &mut Program,
    shaders: &[&Shader],
    options: &Options,
    report: &mut Report,
) {
    let is_vulkan = shaders.iter().any(|shader| shader.language.is_vulkan());
    let groups = group_by_name(program, shaders, is_vulkan, options);
    // The first of each group gathers what all of them say.
    let firsts: Vec<VariableId> = groups.iter().map(|group| group[0]).collect();
    for (&first, group) in firsts.iter().zip(&groups) {
        for &other in &group[1..] {
            if options.separation != Separation::Stages {
                let version = shaders[0].language.version;
                check_precisions(&program[first], &program[other], version, report);
            }
            reconcile(program, first, other, report);
        }
        settle(program, first, is_vulkan, report);
    }
    if is_vulkan {
        assign_bindings(program, &firsts);
    } else {
        place_uniforms(program, &firsts, report);
        check_counters(program, &firsts, report);
    }
    if report.has_errors() {
        return;
    }
    for (&first, group) in firsts.iter().zip(&groups) {
        for &other in &group[1..] {
            program[other].ty = program[first].ty.clone();
            program[other].initializer = program[first].initializer;
            program[other].qualifiers.layout = program[first].qualifiers.layout.clone();
        }
    }
}

/// The variables that are one uniform or buffer, in the order of their first declarations.
fn group_by_name(
    program: &Program,
    shaders: &[&Shader],
    is_vulkan: bool,
    options: &Options,
) -> Vec<Vec<VariableId>> {
    let mut groups = Vec::new();
    let mut by_name = FxHashMap::<_, Vec<VariableId>>::default();
    for &id in shaders.iter().flat_map(|shader| &shader.globals) {
        let variable = &program[id];
        if !variable.storage.is_resource() {
            continue;
        }
        let is_block = variable.ty.block().is_some();
        // Outside a test, blocks that have a binding are left apart, as in Vulkan.
        let is_bound_block = is_block && variable.qualifiers.layout.has(Key::Binding);
        if is_vulkan || (is_bound_block && !options.shader_test) {
            groups.push(vec![id]);
        } else {
            by_name.entry((variable.link_name(), is_block, variable.storage)).or_default().push(id);
        }
    }
    groups.extend(by_name.into_values());
    groups.sort();
    groups
}

/// In GLSL ES a uniform has one precision. Like Mesa, this spares ES 1.00's unless both stages use
/// it.
fn check_precisions(a: &Variable, b: &Variable, version: Version, report: &mut Report) {
    let matters = version.es && (version.since(NEVER, 300) || (a.is_used && b.is_used));
    let precisions = a.qualifiers.precision.zip(b.qualifiers.precision);
    if matters && precisions.is_some_and(|(one, other)| one != other) {
        let message = format!("the uniform `{}` has another precision in another shader", b.name);
        report.conflict(b.span, message, a.span);
    }
}

fn check_counters(program: &Program, uniforms: &[VariableId], report: &mut Report) {
    let number = |counter: &Variable, key| counter.qualifiers.layout.number(key).unwrap_or(0);
    let mut counters: Vec<&Variable> = uniforms.iter().map(|&id| &program[id]).collect();
    counters.retain(|uniform| uniform.ty.holds_counters());
    counters.sort_by_key(|counter| (number(counter, Key::Binding), number(counter, Key::Offset)));
    for [before, after] in counters.array_windows() {
        let size = COUNTER_BYTES * before.ty.summary().scalars as u32;
        let end = number(before, Key::Offset).saturating_add(size);
        let share_buffer = number(before, Key::Binding) == number(after, Key::Binding);
        if share_buffer && number(after, Key::Offset) < end {
            let message = format!("the counter `{}` overlaps another", after.name);
            report.conflict(after.span, message, before.span);
        }
    }
}
