//! Gives a binding to each of Vulkan's resources that the source left without, as glslang's
//! `--auto-map-bindings` does.

use hir::{Key, Program, Value, Variable, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};

fn set_of(resource: &Variable) -> u32 {
    resource.qualifiers.layout.number(Key::Set).unwrap_or(0)
}

/// Each gets the first free binding of its set, in the order of declaration. Resources of one name
/// in several stages are one resource, and share a binding.
pub fn assign_bindings(program: &mut Program, resources: &[VariableId]) {
    let mut taken = FxHashSet::default();
    let mut by_name = FxHashMap::default();
    let mut unbound = Vec::new();
    for &id in resources {
        let resource = &program[id];
        let layout = &resource.qualifiers.layout;
        if let Some(binding) = layout.number(Key::Binding) {
            taken.insert((set_of(resource), binding));
            by_name.insert((set_of(resource), resource.link_name().clone()), binding);
        } else if !layout.has(Key::PushConstant) {
            unbound.push(id);
        }
    }
    // What no code uses comes last, so that the others get the numbers that glslang gives them.
    unbound.sort_by_key(|&id| !program[id].is_used);
    let mut next_in_set = FxHashMap::<u32, u32>::default();
    for id in unbound {
        let resource = &mut program[id];
        let set = set_of(resource);
        let binding = *by_name.entry((set, resource.link_name().clone())).or_insert_with(|| {
            let next = next_in_set.entry(set).or_default();
            while !taken.insert((set, *next)) {
                *next += 1;
            }
            *next
        });
        resource.qualifiers.layout.assign(Key::Binding, Value::Number(binding), resource.span);
    }
}
