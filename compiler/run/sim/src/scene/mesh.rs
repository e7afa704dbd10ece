//! Makes a scene's vertices: those of the user's mesh, or else a dome that faces the viewer, or a
//! square where positions are flat.
//!
//! The dome lies within both APIs' clip volumes, so it shows when all matrices are the identity.

use core_pipeline::{Api, Attribute, Pipeline, ScalarKind, Topology};
use formats::mesh::Mesh;
use run_data::{Inputs, MeshVertex};
use shader_test::Mode;

use super::camera::Camera;
use super::shapes;
use crate::resources::pack_vertices;
use crate::{Draw, Resources, Result, Texel};

const RADIUS: f32 = 0.85;
// A mesh is a grid, with so many cells along each side.
const DOME_CELLS: u32 = 12;
const PATCH_CELLS: u32 = 3;
/// Of one cell, counter-clockwise.
const CORNERS: [[u32; 2]; 4] = [[0, 0], [1, 0], [1, 1], [0, 1]];

/// The corners of one cell's primitives, counted counter-clockwise from its first.
fn cell_corners(pipeline: &Pipeline) -> (Mode, Vec<usize>) {
    match (pipeline.state.topology, pipeline.state.patch_control_points.unwrap_or(3)) {
        (Some(Topology::Points), _) => (Mode::Points, vec![0]),
        (Some(Topology::Lines), _) => (Mode::Lines, vec![0, 1, 0, 3]),
        (Some(Topology::LinesAdjacency), _) => (Mode::LinesAdjacency, vec![3, 0, 1, 2]),
        (Some(Topology::TrianglesAdjacency), _) => {
            (Mode::TrianglesAdjacency, vec![0, 3, 1, 3, 2, 3, 0, 1, 2, 1, 3, 1])
        }
        (Some(Topology::Patches), 3) => (Mode::Patches, vec![0, 1, 2, 0, 2, 3]),
        (Some(Topology::Patches), points) => {
            (Mode::Patches, (0..usize::from(points)).map(|at| at % 4).collect())
        }
        _ => (Mode::Triangles, vec![0, 1, 2, 0, 2, 3]),
    }
}

/// What an attribute is taken to mean.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Position,
    Normal,
    Tangent,
    TexCoord,
    Color,
    Weight,
    Scale,
    Zero,
}

/// The first row with a word that the name contains.
const ROLES: &[(&[&str], Role)] = &[
    (&["scale", "size"], Role::Scale),
    (&["instance", "joint", "index", "offset"], Role::Zero),
    (&["weight"], Role::Weight),
    (&["norm"], Role::Normal),
    (&["tangent"], Role::Tangent),
    (&["uv", "texcoord", "tex_coord"], Role::TexCoord),
    (&["col"], Role::Color),
    (&["pos", "vertex"], Role::Position),
];

fn role(attribute: &Attribute, is_first: bool) -> Role {
    if attribute.kind != ScalarKind::Float {
        return Role::Zero;
    }
    let name = attribute.name.to_lowercase();
    match ROLES.iter().find(|(words, _)| words.iter().any(|word| name.contains(word))) {
        Some(&(_, role)) => role,
        None if is_first => Role::Position,
        None if attribute.components == 2 => Role::TexCoord,
        None => Role::Color,
    }
}

/// An attribute at `(u, v)` of the unit square.
fn value(role: Role, [u, v]: [f32; 2], is_dome: bool) -> Texel {
    let s = 2.0 * u - 1.0;
    let t = 2.0 * v - 1.0;
    // Squeezes the square into the unit disc, and lifts that onto the sphere.
    let x = s * libm::sqrtf(1.0 - t * t / 2.0);
    let y = t * libm::sqrtf(1.0 - s * s / 2.0);
    let z = libm::sqrtf((1.0 - x * x - y * y).max(0.01));
    let value = match role {
        Role::Position if is_dome => [RADIUS * x, RADIUS * y, RADIUS * z, 1.0],
        Role::Position => [s, t, 0.0, 1.0],
        Role::Normal if is_dome => [x, y, z, 0.0],
        Role::Normal => [0.0, 0.0, 1.0, 0.0],
        Role::Tangent => [z, 0.0, -x, 1.0],
        Role::TexCoord => [u, v, 0.0, 1.0],
        Role::Color => [0.3 + 0.7 * u, 0.3 + 0.7 * v, 1.0 - 0.6 * u, 1.0],
        Role::Weight => [1.0, 0.0, 0.0, 0.0],
        Role::Scale => [1.0; 4],
        Role::Zero => [0.0; 4],
    };
    value.map(f32::to_bits)
}

fn roles(pipeline: &Pipeline) -> Vec<Role> {
    let attributes = pipeline.attributes.iter().enumerate();
    attributes.map(|(index, attribute)| role(attribute, index == 0)).collect()
}

/// Packs vertices whose values are made up as floats. An attribute of doubles has x and y in one
/// location, and z and w in the next.
fn pack_floats(pipeline: &Pipeline, count: u32, value: impl Fn(usize, u32) -> Texel) -> Vec<u8> {
    let attributes = &pipeline.attributes;
    pack_vertices(pipeline, count, |index, vertex| {
        let Attribute { name, kind, is_wide, .. } = &attributes[index];
        if !is_wide || *kind != ScalarKind::Float {
            return value(index, vertex);
        }
        let part = attributes[..index].iter().filter(|earlier| earlier.name == *name).count() % 2;
        let floats = value(index - part, vertex);
        let [first, second] =
            [0, 1].map(|at| f64::from(f32::from_bits(floats[2 * part + at])).to_bits());
        [first, first >> 32, second, second >> 32].map(|dword| dword as u32)
    })
}

/// Whether the shader seems to work in three dimensions: it has such positions, and normals or a
/// matrix.
fn wants_dome(pipeline: &Pipeline, roles: &[Role]) -> bool {
    let mut attributes = pipeline.attributes.iter().zip(roles);
    let is_solid =
        attributes.any(|(attribute, role)| *role == Role::Position && attribute.components > 2);
    let layout = &pipeline.layout;
    let in_buffers = layout.bindings.iter().flat_map(|binding| &binding.buffer.members);
    let has_matrix = in_buffers.chain(&layout.push_constants.members).any(|it| it.columns > 2);
    is_solid && (roles.contains(&Role::Normal) || has_matrix)
}

/// The attributes of each vertex of one flat cell over the whole picture.
pub fn square(pipeline: &Pipeline) -> (Mode, Vec<Vec<Texel>>) {
    let (mode, mut corners) = cell_corners(pipeline);
    let roles = roles(pipeline);
    if roles.is_empty() && mode == Mode::Triangles {
        corners.truncate(3);
    }
    let vertex = |corner: usize| {
        roles.iter().map(|&role| value(role, CORNERS[corner].map(|at| at as f32), false)).collect()
    };
    (mode, corners.into_iter().map(vertex).collect())
}

/// The triangles that [`draw`] makes of the dome, in the same order.
pub fn dome_triangles() -> Vec<[[f32; 3]; 3]> {
    let mut triangles = Vec::new();
    for cell in 0..DOME_CELLS * DOME_CELLS {
        let corners = CORNERS.map(|corner| {
            let [x, y, z, _] = value(Role::Position, place_in_grid(cell, corner, DOME_CELLS), true);
            [x, y, z].map(f32::from_bits)
        });
        triangles.extend([[0, 1, 2], [0, 2, 3]].map(|triangle| triangle.map(|at| corners[at])));
    }
    triangles
}

/// Where a cell's corner is in the unit square, which has so many `cells` along each side.
fn place_in_grid(cell: u32, [right, up]: [u32; 2], cells: u32) -> [f32; 2] {
    [cell % cells + right, cell / cells + up].map(|at| at as f32 / cells as f32)
}

/// An attribute of one of a mesh's vertices.
fn mesh_value(role: Role, vertex: &MeshVertex, api: Api, camera: &Camera) -> Texel {
    let extended = |[x, y, z]: [f32; 3], w| [x, y, z, w];
    let [u, v] = vertex.uv;
    let floats = match role {
        Role::Position => extended(camera.place(vertex.position), 1.0),
        Role::Normal => extended(vertex.normal, 0.0),
        Role::Tangent => vertex.tangent,
        // Vulkan's textures have their top rows first.
        Role::TexCoord => [u, if api == Api::Vulkan { 1.0 - v } else { v }, 0.0, 1.0],
        Role::Color => vertex.color,
        Role::Weight | Role::Scale | Role::Zero => return value(role, vertex.uv, false),
    };
    floats.map(f32::to_bits)
}

/// Fills the vertex buffer with a mesh, whose triangles become the primitives that the pipeline
/// takes.
pub fn draw_mesh(
    mesh: &Mesh,
    camera: &Camera,
    pipeline: &Pipeline,
    resources: &mut Resources,
) -> Draw {
    let roles = roles(pipeline);
    let count = mesh.vertices.len() as u32;
    resources.vertex_buffer = pack_floats(pipeline, count, |index, vertex| {
        mesh_value(roles[index], &mesh.vertices[vertex as usize], pipeline.api, camera)
    });
    let (mode, _) = cell_corners(pipeline);
    let patch_vertices = pipeline.state.patch_control_points.unwrap_or(3).into();
    let corners = match mode {
        Mode::Lines => vec![0, 1, 1, 2, 2, 0],
        Mode::LinesAdjacency => vec![2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1],
        // The neighbour across each edge is the triangle's own third corner, as at an open edge.
        Mode::TrianglesAdjacency => vec![0, 2, 1, 0, 2, 1],
        Mode::Patches => (0..patch_vertices as usize).map(|at| at.min(2)).collect(),
        _ => vec![0, 1, 2],
    };
    let of_triangles =
        mesh.triangles.iter().flat_map(|it| corners.iter().map(|&corner| it[corner]));
    let indices = if mode == Mode::Points { (0..count).collect() } else { of_triangles.collect() };
    let empty = Draw::new(mode, 0..0, patch_vertices, pipeline.is_last_vertex_provoking());
    Draw { vertex_ids: 0..count, indices, ..empty }
}

/// Like [`square`], for the user's mesh if there is one.
pub fn mesh_vertices(
    pipeline: &Pipeline,
    inputs: &Inputs,
) -> Result<Option<(Mode, Vec<Vec<Texel>>)>> {
    let orbit = inputs.orbit().filter(|_| !pipeline.attributes.is_empty());
    let Some((mesh, orbit)) = shapes::mesh(&inputs.mesh)?.zip(orbit) else { return Ok(None) };
    let camera = Camera::new(orbit, pipeline, inputs.size);
    let draw = draw_mesh(&mesh, &camera, pipeline, &mut Resources::default());
    let roles = roles(pipeline);
    let attributes = |&index: &u32| {
        let vertex = &mesh.vertices[index as usize];
        roles.iter().map(|&role| mesh_value(role, vertex, pipeline.api, &camera)).collect()
    };
    Ok(Some((cell_corners(pipeline).0, draw.indices.iter().map(attributes).collect())))
}

/// Fills the vertex buffer. A shader with no attributes makes its own positions, most often of one
/// large triangle.
pub fn draw(pipeline: &Pipeline, resources: &mut Resources) -> Draw {
    let (mode, corners) = cell_corners(pipeline);
    let roles = roles(pipeline);
    let is_dome = wants_dome(pipeline, &roles);
    let cells = match mode {
        _ if roles.is_empty() => 1,
        Mode::Patches => PATCH_CELLS,
        Mode::Triangles if !is_dome => 1,
        _ => DOME_CELLS,
    };
    let count = if roles.is_empty() && mode == Mode::Triangles {
        3
    } else {
        cells * cells * corners.len() as u32
    };
    resources.vertex_buffer = pack_floats(pipeline, count, |index, vertex| {
        let cell = vertex / corners.len() as u32;
        let corner = CORNERS[corners[vertex as usize % corners.len()]];
        value(roles[index], place_in_grid(cell, corner, cells), is_dome)
    });
    let patch_vertices = pipeline.state.patch_control_points.unwrap_or(3).into();
    Draw::new(mode, 0..count, patch_vertices, pipeline.is_last_vertex_provoking())
}
