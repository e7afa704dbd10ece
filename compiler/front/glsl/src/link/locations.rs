//! Gives locations to the inputs, outputs and loose uniforms that the source left without.

use hir::{Key, Program, Type, Value, VariableId};
use preprocess::Report;

/// An output with the input that reads it, or either alone. They get the same location.
pub type Varying = Vec<VariableId>;

fn given_location(program: &Program, varying: &Varying) -> Option<usize> {
    let (location, _) = varying.iter().find_map(|&id| program[id].given_place())?;
    Some(location as usize)
}

pub fn is_used(program: &Program, varying: &Varying) -> bool {
    varying.iter().any(|&id| program[id].is_used)
}

/// Puts each varying in the first gap that it fits, among `limit` locations.
pub fn place_varyings(
    program: &mut Program,
    mut varyings: Vec<Varying>,
    limit: u32,
    report: &mut Report,
) {
    // Given locations come first.
    varyings.sort_by_key(|varying| given_location(program, varying).is_none());
    let mut taken = vec![false; limit as usize];
    for varying in varyings {
        let first = &program[varying[0]];
        let count = first.vertex_type().summary().locations as usize;
        let given = given_location(program, &varying);
        let location = match given {
            Some(location) if location.saturating_add(count) > taken.len() => None,
            Some(location) => Some(location),
            None => taken.windows(count.max(1)).position(|slots| !slots.contains(&true)),
        };
        let Some(location) = location else {
            if given.is_some() || is_used(program, &varying) {
                let name = first.link_name();
                let message =
                    format!("`{name}` does not fit within the limit of {limit} locations");
                report.error(first.span, message);
            }
            continue;
        };
        take(&mut taken, location, count);
        // The members of a block need not be next to each other.
        for member in first.ty.block().into_iter().flat_map(|block| &block.members) {
            if let Some(location) = member.qualifiers.layout.number(Key::Location) {
                take(&mut taken, location as usize, member.ty.summary().locations as usize);
            }
        }
        for id in varying {
            let variable = &mut program[id];
            if variable.given_place().is_none() {
                let location = Value::Number(location as u32);
                variable.qualifiers.layout.assign(Key::Location, location, variable.span);
            }
        }
    }
}

fn take(taken: &mut [bool], first: usize, count: usize) {
    for slot in taken.iter_mut().skip(first).take(count) {
        *slot = true;
    }
}

/// The uniforms that have a location keep it, and the others follow the last of those.
pub fn place_uniforms(program: &mut Program, uniforms: &[VariableId], report: &mut Report) {
    let mut loose = uniforms.to_vec();
    loose.retain(|&id| program[id].ty.block().is_none() && !program[id].ty.holds_counters());
    loose
        .sort_by_key(|&id| program[id].qualifiers.layout.number(Key::Location).unwrap_or(u32::MAX));
    let mut next = 0;
    for id in loose {
        let variable = &mut program[id];
        let location = variable.qualifiers.layout.number(Key::Location).unwrap_or(next);
        if location < next {
            let name = &variable.name;
            let message = format!("the location of `{name}` is already taken by another uniform");
            report.error(variable.span, message);
        }
        variable.qualifiers.layout.assign(Key::Location, Value::Number(location), variable.span);
        next = location.saturating_add(uniform_locations(&variable.ty));
    }
}

/// A uniform takes one location for each element and member, however large.
fn uniform_locations(ty: &Type) -> u32 {
    match ty {
        Type::Array(element, length) => {
            uniform_locations(element).saturating_mul(length.known().unwrap_or(1))
        }
        Type::Struct(structure) => {
            let counts = structure.members.iter().map(|member| uniform_locations(&member.ty));
            counts.fold(0, u32::saturating_add)
        }
        _ => 1,
    }
}
