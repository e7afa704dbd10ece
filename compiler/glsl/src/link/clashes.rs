//! Finds declarations of one stage that claim the same location, constant id or push constants.

use base::{Span, Stage};
use rustc_hash::FxHashMap;

use crate::hir::{Program, Shader, Storage, Variable};
use crate::limits::MAX_LOCATIONS;
use crate::qualifiers::{Key, Layout};
use crate::report::Report;
use crate::types::Type;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Claim {
    PushConstants,
    ConstantId(u32),
    Component { storage: Storage, is_patch: bool, index: u32, location: u32, component: u32 },
}

pub fn check_clashes(program: &Program, shader: &Shader, report: &mut Report) {
    // Desktop OpenGL lets vertex attributes share a location.
    let inputs_may_alias = shader.stage == Stage::Vertex && !shader.language.is_vulkan() && !shader.language.is_es();
    let mut owners = FxHashMap::<Claim, Span>::default();
    for variable in shader.globals.iter().map(|&id| &program[id]) {
        let clash = claims(variable).into_iter().find_map(|claim| Some((claim, owners.insert(claim, variable.span)?)));
        let (message, owner) = match clash {
            Some((Claim::PushConstants, owner)) => ("a stage can have only one block of push constants".into(), owner),
            Some((Claim::ConstantId(id), owner)) => (format!("the `constant_id` {id} is already taken"), owner),
            Some((Claim::Component { storage: Storage::Input, .. }, _)) if inputs_may_alias => continue,
            Some((Claim::Component { location, .. }, owner)) => {
                (format!("location {location} is already taken"), owner)
            }
            None => continue,
        };
        report.conflict(variable.span, message, owner);
    }
}

fn claims(variable: &Variable) -> Vec<Claim> {
    let layout = &variable.qualifiers.layout;
    if !variable.storage.is_io() {
        let push_constants = layout.has(Key::PushConstant).then_some(Claim::PushConstants);
        return push_constants.into_iter().chain(layout.number(Key::ConstantId).map(Claim::ConstantId)).collect();
    }
    let ty = variable.vertex_type();
    let taken: Vec<(u32, u32)> =
        match ty.block().filter(|it| it.members.iter().any(|it| it.qualifiers.layout.has(Key::Location))) {
            Some(block) => block.members.iter().flat_map(|it| components(&it.ty, &it.qualifiers.layout)).collect(),
            None => components(&ty, layout).collect(),
        };
    let (storage, is_patch, index) =
        (variable.storage, variable.qualifiers.is_patch(), layout.number(Key::Index).unwrap_or(0));
    taken
        .into_iter()
        .map(|(location, component)| Claim::Component { storage, is_patch, index, location, component })
        .collect()
}

/// Each location and component that a declaration fills, if the source places it.
fn components(ty: &Type, layout: &Layout) -> impl Iterator<Item = (u32, u32)> + use<> {
    let first = layout.number(Key::Location).unwrap_or(MAX_LOCATIONS);
    let end = first.saturating_add(ty.summary().locations).min(MAX_LOCATIONS);
    let start = layout.number(Key::Component).unwrap_or(0);
    let count = ty.without_arrays().numeric().map_or(4, |numeric| numeric.rows.into());
    (first..end).flat_map(move |location| (start..start + count).map(move |component| (location, component)))
}
