//! Gives a scene's ray queries something to hit: one opaque instance of its mesh.

use core_pipeline::{DescriptorKind, Member, Pipeline, ScalarKind};
use core_source::Diagnostic;
use run_data::Inputs;

use super::{bind_in_turn, mesh, shapes};
use crate::rays::{Geometry, Instance, Point, Primitives, World};
use crate::{Descriptor, Resources, Result};

/// The structure takes about 120 bytes for each, and every worker has a copy.
const MAX_TRIANGLES: usize = 1 << 19;

/// A 64-bit member of a buffer with one of these in its name holds the structure's address.
const ADDRESS_WORDS: &[&str] = &["tlas", "rtas", "accel", "bvh", "toplevel", "top_level"];

/// Binds the structure wherever one is wanted, and gives its address. `None` if the pipeline has no
/// use for it.
pub fn bind(
    pipeline: &Pipeline,
    inputs: &Inputs,
    resources: &mut Resources,
) -> Result<Option<u64>> {
    let bindings = pipeline.layout.bindings.iter();
    let wanting: Vec<_> =
        bindings.filter(|it| it.kind == DescriptorKind::AccelerationStructure).collect();
    if wanting.is_empty() && !pipeline.traces_rays {
        return Ok(None);
    }
    let primitives = Primitives::Triangles(triangles(inputs)?);
    let model = vec![Geometry { primitives, is_opaque: true }];
    let buffer = World { models: vec![model], instances: vec![Instance::of(0)] }.add_to(resources);
    for binding in wanting {
        bind_in_turn(binding, &[Descriptor { buffer, ..Descriptor::default() }], resources);
    }
    Ok(Some(Resources::address_of(buffer)))
}

fn triangles(inputs: &Inputs) -> Result<Vec<[Point; 3]>> {
    let Some(mesh) = shapes::mesh(&inputs.mesh)? else { return Ok(mesh::dome_triangles()) };
    let count = mesh.triangles.len();
    if count > MAX_TRIANGLES {
        return Err(Diagnostic::error(format!(
            "the mesh has {count} triangles, and rays are traced against at most {MAX_TRIANGLES}"
        )));
    }
    let position = |index: u32| mesh.vertices[index as usize].position;
    Ok(mesh.triangles.iter().map(|indices| indices.map(position)).collect())
}

/// The bits of a member's components, if it is meant to hold the address of a structure.
pub fn address_in(member: &Member, address: u64) -> Option<[u64; 4]> {
    let name = member.name.to_lowercase();
    if member.kind != ScalarKind::Uint || !ADDRESS_WORDS.iter().any(|word| name.contains(word)) {
        return None;
    }
    match (member.bit_size, member.rows) {
        (64, 1) => Some([address; 4]),
        (32, 2) => Some([address & u64::from(u32::MAX), address >> 32, 0, 0]),
        _ => None,
    }
}
