//! OpenGL's uniforms and blocks are shared by name between all stages.

use std::collections::BTreeMap;

use super::sizes::settle;
use super::stage::reconcile;
use crate::hir::{Program, Shader, Storage, Variable, VariableId};
use crate::language::{NEVER, Version};
use crate::qualifiers::{Key, Value};
use crate::report::Report;
use crate::types::Type;
use crate::{Options, Separation};

/// Outside a test, blocks that have a binding are left apart, as in Vulkan.
pub fn link_uniforms(
    program: &mut Program,
    shaders: &[&Shader],
    options: &Options,
    report: &mut Report,
) {
    let is_vulkan = shaders.iter().any(|shader| shader.language.is_vulkan());
    let mut groups = BTreeMap::<_, Vec<VariableId>>::new();
    for &id in shaders.iter().flat_map(|shader| &shader.globals) {
        let variable = &program[id];
        let is_block = variable.ty.block().is_some();
        let is_apart = is_vulkan
            || (is_block && !options.shader_test && variable.qualifiers.layout.has(Key::Binding));
        if matches!(variable.storage, Storage::Uniform | Storage::Buffer) {
            let key = (
                variable.link_name().clone(),
                is_block,
                variable.storage == Storage::Buffer,
                is_apart.then_some(id),
            );
            groups.entry(key).or_default().push(id);
        }
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort();
    for group in &groups {
        for &other in &group[1..] {
            if options.separation != Separation::Stages {
                check_precisions(
                    &program[group[0]],
                    &program[other],
                    shaders[0].language.version,
                    report,
                );
            }
            reconcile(program, group[0], other, report);
        }
        settle(program, group[0], is_vulkan, report);
    }
    if !is_vulkan {
        assign_locations(program, &groups, report);
        check_counters(groups.iter().map(|group| &program[group[0]]), report);
    }
    for group in groups.iter().filter(|_| !report.has_errors()) {
        let first = program[group[0]].clone();
        for &other in &group[1..] {
            let other = &mut program[other];
            (other.ty, other.initializer) = (first.ty.clone(), first.initializer);
            other.qualifiers.layout = first.qualifiers.layout.clone();
        }
    }
}

/// In GLSL ES a uniform has one precision. Like Mesa, this spares ES 1.00's unless both stages use it.
fn check_precisions(a: &Variable, b: &Variable, version: Version, report: &mut Report) {
    let matters = version.es && (version.since(NEVER, 300) || a.is_used && b.is_used);
    if matters
        && a.qualifiers
            .precision
            .zip(b.qualifiers.precision)
            .is_some_and(|(one, other)| one != other)
    {
        report.conflict(
            b.span,
            format!("the uniform `{}` has another precision in another shader", b.name),
            a.span,
        );
    }
}

fn check_counters<'p>(uniforms: impl Iterator<Item = &'p Variable>, report: &mut Report) {
    let place = |it: &Variable| {
        (it.qualifiers.layout.number(Key::Binding), it.qualifiers.layout.number(Key::Offset))
    };
    let mut counters: Vec<_> =
        uniforms.filter(|it| *it.ty.without_arrays() == Type::AtomicCounter).collect();
    counters.sort_by_key(|counter| place(counter));
    for [before, after] in counters.array_windows() {
        let (binding, offset) = place(before);
        let end =
            offset.map(|offset| offset.saturating_add(4 * before.ty.summary().scalars as u32));
        if place(after) < (binding, end) {
            report.conflict(
                after.span,
                format!("the counter `{}` overlaps another", after.name),
                before.span,
            );
        }
    }
}

/// A uniform takes one location for each element and member, however large.
fn location_count(ty: &Type) -> u32 {
    match ty {
        Type::Array(element, length) => {
            location_count(element).saturating_mul(length.known().unwrap_or(1))
        }
        Type::Struct(structure) => structure
            .members
            .iter()
            .map(|member| location_count(&member.ty))
            .fold(0, u32::saturating_add),
        _ => 1,
    }
}

fn assign_locations(program: &mut Program, groups: &[Vec<VariableId>], report: &mut Report) {
    let has_location =
        |ty: &Type| ty.block().is_none() && *ty.without_arrays() != Type::AtomicCounter;
    let mut loose: Vec<VariableId> =
        groups.iter().map(|group| group[0]).filter(|&id| has_location(&program[id].ty)).collect();
    loose
        .sort_by_key(|&id| program[id].qualifiers.layout.number(Key::Location).unwrap_or(u32::MAX));
    let mut next = 0;
    for id in loose {
        let variable = &mut program[id];
        let location = variable.qualifiers.layout.number(Key::Location).unwrap_or(next);
        if location < next {
            report.error(
                variable.span,
                format!("the location of `{}` is already taken by another uniform", variable.name),
            );
        }
        variable.qualifiers.layout.assign(Key::Location, Value::Number(location), variable.span);
        next = location.saturating_add(location_count(&variable.ty));
    }
}
