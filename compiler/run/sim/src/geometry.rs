//! What goes into the stages before the rasteriser, and what comes out.

use std::ops::Range;

use core_pipeline::Topology;
use core_source::Diagnostic;

use crate::Result;

/// How many more vertices than it has the stages may make of one instance.
const MAX_ADDED_VERTICES: usize = 1 << 20;

/// One instance of a draw, with strips and fans already taken apart.
#[derive(Clone, Debug, PartialEq)]
pub struct Draw {
    pub topology: Topology,
    pub vertices_per_primitive: usize,
    /// `gl_VertexID` of each vertex to shade, which is also its place in the vertex buffer. They
    /// count up by one.
    pub vertex_ids: Range<u32>,
    /// For each primitive, its vertices as places in `vertex_ids`.
    pub indices: Vec<u32>,
    /// How many of those share a primitive id: the triangles of a quad or polygon do.
    pub primitives_per_id: u32,
    /// `gl_InstanceID`. The base instance and the draw id are always 0, and the base vertex is the
    /// first id.
    pub instance: u32,
    pub view_index: u32,
    /// The tessellation levels of a pipeline with no control shader.
    pub default_outer_levels: [f32; 4],
    pub default_inner_levels: [f32; 2],
    /// Flat inputs come from a primitive's last vertex, as in OpenGL, not from its first.
    pub provoking_last: bool,
    /// The grid of a draw of meshlets: that of its task shader, or else that of its mesh shader.
    /// Such a draw has no use for vertices.
    pub mesh_workgroups: [u32; 3],
}

impl Draw {
    /// `gl_PrimitiveID` of the `index`th of [`primitives`](Self::primitives).
    pub fn primitive_id(&self, index: u32) -> u32 {
        index / self.primitives_per_id
    }

    /// Call as a stage's vertices or invocations grow. Copies that a chip makes for its own ends
    /// don't count.
    pub fn check_amplification(&self, count: usize) -> Result<()> {
        if count <= self.indices.len().max(self.vertex_ids.len()) + MAX_ADDED_VERTICES {
            return Ok(());
        }
        let excess = format!(
            "the stages add more than the limit of {MAX_ADDED_VERTICES} vertices or invocations"
        );
        Err(Diagnostic::error(excess).with_help("split the draw into smaller ones"))
    }

    pub fn primitives(&self) -> std::slice::ChunksExact<'_, u32> {
        self.indices.chunks_exact(self.vertices_per_primitive)
    }
}

/// The bits of one vec4 that an engine passes from its last vertex stage to its fragment stage.
pub type Param = [u32; 4];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Vertex {
    pub position: [f32; 4],
    pub point_size: Option<f32>,
    /// Clip and cull distances; [`Geometry::clip_mask`] and [`Geometry::cull_mask`] say which are
    /// which.
    pub distances: [f32; 8],
    pub layer: u32,
    pub viewport: u32,
    /// Only the engine knows what these mean.
    pub params: Vec<Param>,
}

/// What is rasterised. The value is the number of vertices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    Points = 1,
    Lines = 2,
    #[default]
    Triangles = 3,
}

impl Shape {
    pub fn with_corners(count: usize) -> Self {
        match count {
            1 => Self::Points,
            2 => Self::Lines,
            _ => Self::Triangles,
        }
    }

    pub fn vertex_count(self) -> usize {
        self as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutputPrimitive {
    /// Places in [`Geometry::vertices`]; points and lines use the first one or two.
    pub vertices: [u32; 3],
    /// The input primitive that it came from, or the number of its meshlet.
    pub id: u32,
}

/// The primitives of stream 0, in the order in which they must be drawn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Geometry {
    pub shape: Shape,
    pub vertices: Vec<Vertex>,
    pub primitives: Vec<OutputPrimitive>,
    /// The distances that the shader writes as clip distances, from bit 0 up. OpenGL's enables are
    /// applied later.
    pub clip_mask: u8,
    pub cull_mask: u8,
}

impl Geometry {
    /// The draw's own primitives over its shaded `vertices`, for a pipeline with no tessellation or
    /// geometry stage.
    pub fn of_draw(draw: &Draw, vertices: Vec<Vertex>) -> Self {
        let (shape, corners) = match draw.topology {
            Topology::Points | Topology::Patches => (Shape::Points, [0, 0, 0]),
            Topology::Lines => (Shape::Lines, [0, 1, 1]),
            Topology::LinesAdjacency => (Shape::Lines, [1, 2, 2]),
            Topology::Triangles => (Shape::Triangles, [0, 1, 2]),
            Topology::TrianglesAdjacency => (Shape::Triangles, [0, 2, 4]),
        };
        let mut primitives = Vec::new();
        for (indices, index) in draw.primitives().zip(0..) {
            let vertices = corners.map(|at| indices[at]);
            primitives.push(OutputPrimitive { vertices, id: draw.primitive_id(index) });
        }
        Self { shape, vertices, primitives, ..Self::default() }
    }

    /// The vertices of each primitive in turn.
    pub fn corners(&self) -> impl Iterator<Item = u32> {
        let count = self.shape.vertex_count();
        self.primitives.iter().flat_map(move |primitive| &primitive.vertices[..count]).copied()
    }

    /// Of the vertices from `first_vertex` on, keeps those of the primitives from `first_primitive`
    /// on.
    pub fn drop_unused_vertices(&mut self, first_vertex: usize, first_primitive: usize) {
        let mut candidates = self.vertices.split_off(first_vertex);
        let mut places = vec![None; candidates.len()];
        let primitives = &mut self.primitives[first_primitive..];
        for corner in primitives.iter_mut().flat_map(|primitive| &mut primitive.vertices) {
            let old = *corner as usize - first_vertex;
            *corner = *places[old].get_or_insert_with(|| {
                self.vertices.push(std::mem::take(&mut candidates[old]));
                self.vertices.len() as u32 - 1
            });
        }
    }

    /// Adds the primitives of one strip that a geometry shader emitted, given as a range of
    /// `self.vertices`.
    pub fn push_strip(&mut self, strip: Range<u32>, id: u32, provoking_last: bool) {
        let overlap = self.shape.vertex_count() as u32 - 1;
        for first in strip.start..strip.end.saturating_sub(overlap) {
            let vertices = match self.shape {
                Shape::Points => [first; 3],
                Shape::Lines => [first, first + 1, first + 1],
                Shape::Triangles => {
                    strip_triangle(first, (first - strip.start) % 2 == 1, provoking_last)
                }
            };
            self.primitives.push(OutputPrimitive { vertices, id });
        }
    }
}

/// Every other triangle of a strip swaps two vertices to keep its winding; the provoking one stays
/// where it is.
pub(crate) fn strip_triangle(first: u32, odd: bool, provoking_last: bool) -> [u32; 3] {
    match (odd, provoking_last) {
        (false, _) => [first, first + 1, first + 2],
        (true, true) => [first + 1, first, first + 2],
        (true, false) => [first, first + 2, first + 1],
    }
}
