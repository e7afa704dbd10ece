//! OpenGL's uniforms and blocks are shared by name between all stages.

use std::collections::BTreeMap;

use super::sizes::settle;
use super::stage::reconcile;
use crate::hir::{Program, Shader, Storage, VariableId};
use crate::qualifiers::{Key, Value};
use crate::report::Report;
use crate::types::Type;

/// With `blocks_by_name` off, blocks that have a binding are left apart, as in Vulkan.
pub fn link_uniforms(program: &mut Program, shaders: &[&Shader], blocks_by_name: bool, report: &mut Report) {
    let is_vulkan = shaders.iter().any(|shader| shader.language.is_vulkan());
    let mut groups = BTreeMap::<_, Vec<VariableId>>::new();
    for &id in shaders.iter().flat_map(|shader| &shader.globals) {
        let variable = &program[id];
        let is_block = variable.ty.block().is_some();
        let is_apart = is_vulkan || (is_block && !blocks_by_name && variable.qualifiers.layout.has(Key::Binding));
        if matches!(variable.storage, Storage::Uniform | Storage::Buffer) {
            let key =
                (variable.link_name().clone(), is_block, variable.storage == Storage::Buffer, is_apart.then_some(id));
            groups.entry(key).or_default().push(id);
        }
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort();
    for group in &groups {
        group[1..].iter().for_each(|&other| reconcile(program, group[0], other, report));
        settle(program, group[0], is_vulkan, report);
    }
    if !is_vulkan {
        assign_locations(program, &groups, report);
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

/// A uniform takes one location for each element and member, however large.
fn location_count(ty: &Type) -> u32 {
    match ty {
        Type::Array(element, length) => location_count(element).saturating_mul(length.known().unwrap_or(1)),
        Type::Struct(structure) => {
            structure.members.iter().map(|member| location_count(&member.ty)).fold(0, u32::saturating_add)
        }
        _ => 1,
    }
}

fn assign_locations(program: &mut Program, groups: &[Vec<VariableId>], report: &mut Report) {
    let has_location = |ty: &Type| ty.block().is_none() && *ty.without_arrays() != Type::AtomicCounter;
    let mut loose: Vec<VariableId> =
        groups.iter().map(|group| group[0]).filter(|&id| has_location(&program[id].ty)).collect();
    loose.sort_by_key(|&id| program[id].qualifiers.layout.number(Key::Location).unwrap_or(u32::MAX));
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
