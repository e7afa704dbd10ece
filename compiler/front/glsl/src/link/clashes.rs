//! Finds declarations of one stage that claim the same location, constant id or push constants.

use std::ops::Range;

use core_pipeline::Stage;
use core_source::Span;
use hir::{Auxiliary, Interpolation, Key, Member, Program, Qualifiers, Storage, Type, Variable};
use preprocess::Report;
use rustc_hash::FxHashMap;

use crate::limits::MAX_LOCATIONS;
use crate::shader::Shader;

/// Something that only one declaration can have.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Claim {
    PushConstants,
    ConstantId(u32),
    Component(Location, u32),
}

impl Claim {
    fn describe_clash(self) -> String {
        match self {
            Claim::PushConstants => "a stage can have only one block of push constants".into(),
            Claim::ConstantId(id) => format!("the `constant_id` {id} is already taken"),
            Claim::Component(location, _) => {
                format!("location {} is already taken", location.number)
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Location {
    storage: Storage,
    is_patch: bool,
    /// The second colour of dual-source blending has index 1.
    index: u32,
    number: u32,
}

/// What the components of one location have in common.
#[derive(Clone, Copy, PartialEq)]
struct Kind {
    /// Whether it is an integer, and its bits.
    scalar: Option<(bool, u32)>,
    interpolation: Interpolation,
    auxiliary: Option<Auxiliary>,
}

/// What a variable takes of one location.
struct Part {
    location: Location,
    components: Range<u32>,
    kind: Kind,
}

pub fn check_clashes(program: &Program, shader: &Shader, report: &mut Report) {
    let is_vulkan = shader.language.is_vulkan();
    // Desktop OpenGL lets vertex attributes share a location.
    let inputs_may_alias = shader.stage == Stage::Vertex && !is_vulkan && !shader.language.is_es();
    let mut owners = FxHashMap::<Claim, Span>::default();
    let mut kinds = FxHashMap::<Location, (Kind, Span)>::default();
    'variables: for variable in shader.variables(program) {
        let Variable { storage, span, .. } = *variable;
        if storage == Storage::Input && inputs_may_alias {
            continue;
        }
        let parts = placed_parts(variable);
        for claim in claims(variable, &parts) {
            if let Some(owner) = owners.insert(claim, span) {
                report.conflict(span, claim.describe_clash(), owner);
                continue 'variables;
            }
        }
        if is_vulkan {
            continue;
        }
        for part in parts {
            let (kind, owner) = *kinds.entry(part.location).or_insert((part.kind, span));
            if kind != part.kind {
                let location = part.location.number;
                let message = format!(
                    "all that share location {location} must have one scalar type and interpolation"
                );
                report.conflict(span, message, owner);
            }
        }
    }
}

fn claims(variable: &Variable, parts: &[Part]) -> Vec<Claim> {
    let layout = &variable.qualifiers.layout;
    let mut claims = Vec::new();
    if layout.has(Key::PushConstant) {
        claims.push(Claim::PushConstants);
    }
    if let Some(id) = layout.number(Key::ConstantId) {
        claims.push(Claim::ConstantId(id));
    }
    for part in parts {
        for component in part.components.clone() {
            claims.push(Claim::Component(part.location, component));
        }
    }
    claims
}

/// What an input or output takes of each location, if the source places it.
fn placed_parts(variable: &Variable) -> Vec<Part> {
    if !variable.storage.is_io() {
        return Vec::new();
    }
    let ty = variable.vertex_type();
    let is_placed = |member: &Member| member.qualifiers.layout.has(Key::Location);
    if let Some(block) = ty.block()
        && block.members.iter().any(is_placed)
    {
        let of_member = |member: &Member| parts_of(variable, &member.ty, &member.qualifiers);
        return block.members.iter().flat_map(of_member).collect();
    }
    parts_of(variable, &ty, &variable.qualifiers)
}

/// `ty` and `qualifiers` are those of the variable, or of a member of its block.
fn parts_of(variable: &Variable, ty: &Type, qualifiers: &Qualifiers) -> Vec<Part> {
    let Some(first) = qualifiers.layout.number(Key::Location) else { return Vec::new() };
    // What lies past the limit is reported when the locations are assigned.
    let end = first.saturating_add(ty.summary().locations).min(MAX_LOCATIONS);
    let start = qualifiers.layout.number(Key::Component).unwrap_or(0);
    let numeric = ty.without_arrays().numeric();
    let count = numeric.map_or(4, |numeric| numeric.rows.into());
    let kind = Kind {
        scalar: numeric.map(|numeric| (numeric.scalar.is_integer(), numeric.scalar.bits())),
        interpolation: qualifiers.interpolation.unwrap_or(Interpolation::Smooth),
        auxiliary: qualifiers.auxiliary,
    };
    let location = |number| Location {
        storage: variable.storage,
        is_patch: variable.qualifiers.is_patch(),
        index: variable.qualifiers.layout.number(Key::Index).unwrap_or(0),
        number,
    };
    (first..end)
        .map(|number| Part { location: location(number), components: start..start + count, kind })
        .collect()
}
