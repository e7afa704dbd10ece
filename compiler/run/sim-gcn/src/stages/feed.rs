//! The vertices and primitives that reach the last vertex stages, from a draw or from the
//! tessellator.

use core_pipeline::Stage;
use core_pipeline::executable::gcn::Arg;
use gcn_isa::Chip;
use sim::{Draw, Geometry};

use crate::launch::one;

/// Where every hull workgroup's data starts in the off-chip ring. It is not zero, so that a program
/// must add it.
pub const OFFCHIP_OFFSET: u32 = 0x400;

/// What the thread of one vertex starts with.
#[derive(Clone, Copy)]
pub enum Input {
    /// Counted from the draw's first vertex.
    Vertex(u32),
    /// A point that the tessellator has made.
    Domain { coord: [f32; 2], patch_in_group: u32, patch: u32 },
}

#[derive(Clone)]
pub struct Primitive {
    /// Indices into [`Feed::vertices`].
    pub vertices: Vec<u32>,
    pub id: u32,
}

/// Primitives, and the vertices that they share.
#[derive(Clone, Default)]
pub struct Feed {
    pub vertices: Vec<Input>,
    pub primitives: Vec<Primitive>,
}

/// The vertices and primitives of one workgroup. A geometry shader has a thread for each invocation
/// of each.
#[derive(Default)]
pub struct Group {
    pub vertices: Vec<Input>,
    /// With the number of the invocation. Their vertices are indices into the group's own list.
    pub primitives: Vec<(Primitive, u32)>,
}

impl Input {
    pub fn argument(self, arg: Arg) -> Option<[u32; 3]> {
        match (self, arg) {
            (Input::Vertex(index), Arg::VertexId) => one(index),
            (Input::Domain { coord, .. }, Arg::TessCoord(axis)) => {
                one(coord.get(usize::from(axis))?.to_bits())
            }
            (Input::Domain { patch_in_group, .. }, Arg::TessRelPatchId) => one(patch_in_group),
            (Input::Domain { patch, .. }, Arg::PatchId) => one(patch),
            _ => None,
        }
    }
}

/// The arguments that all the threads of a draw share.
pub fn draw_argument(draw: &Draw, arg: Arg) -> Option<[u32; 3]> {
    match arg {
        Arg::BaseVertex => one(draw.vertex_ids.start),
        Arg::InstanceId => one(draw.instance),
        Arg::ViewIndex => one(draw.view_index),
        Arg::TessOffchipOffset => one(OFFCHIP_OFFSET),
        _ => None,
    }
}

impl Feed {
    pub fn of_draw(draw: &Draw) -> Feed {
        let primitive = |(vertices, at): (&[u32], u32)| Primitive {
            vertices: vertices.to_vec(),
            id: draw.primitive_id(at),
        };
        Feed {
            vertices: (0..draw.vertex_ids.len() as u32).map(Input::Vertex).collect(),
            primitives: draw.primitives().zip(0..).map(primitive).collect(),
        }
    }

    /// The API stage that runs on its vertices.
    pub fn stage(&self) -> Stage {
        if let Some(Input::Domain { .. }) = self.vertices.first() {
            Stage::TessEval
        } else {
            Stage::Vertex
        }
    }

    /// Keeps the vertices that are drawn, for when no geometry shader looks at their neighbours.
    pub fn drop_adjacency(&mut self, draw: &Draw) {
        if self.stage() == Stage::Vertex {
            let drawn = Geometry::of_draw(draw, Vec::new());
            for (primitive, corners) in self.primitives.iter_mut().zip(drawn.primitives) {
                primitive.vertices = corners.vertices[..drawn.shape.vertex_count()].to_vec();
            }
        }
    }

    /// Gives each primitive vertices of its own, so that they can carry its id.
    pub fn stop_sharing(&mut self) {
        let shared = std::mem::take(&mut self.vertices);
        for vertex in self.primitives.iter_mut().flat_map(|primitive| &mut primitive.vertices) {
            self.vertices.push(shared[*vertex as usize]);
            *vertex = self.vertices.len() as u32 - 1;
        }
    }

    /// Fills workgroups in order. A vertex runs once in each workgroup that needs it.
    pub fn groups(&self, max_vertices: u32, max_threads: u32, invocations: u32) -> Vec<Group> {
        let mut groups = Vec::new();
        let mut group = Group::default();
        // For each of the group's vertices, its index in the feed.
        let mut members = Vec::<u32>::new();
        for primitive in &self.primitives {
            for invocation in 0..invocations.max(1) {
                let new =
                    primitive.vertices.iter().filter(|vertex| !members.contains(vertex)).count();
                let has_room = group.primitives.len() < max_threads as usize
                    && members.len() + new <= max_vertices as usize;
                if !has_room && !group.primitives.is_empty() {
                    groups.push(std::mem::take(&mut group));
                    members.clear();
                }
                let mut vertices = Vec::with_capacity(primitive.vertices.len());
                for &vertex in &primitive.vertices {
                    let known = members.iter().position(|&member| member == vertex);
                    vertices.push(known.unwrap_or(members.len()) as u32);
                    if known.is_none() {
                        members.push(vertex);
                        group.vertices.push(self.vertices[vertex as usize]);
                    }
                }
                group.primitives.push((Primitive { vertices, id: primitive.id }, invocation));
            }
        }
        if !group.primitives.is_empty() {
            groups.push(group);
        }
        groups
    }
}

impl Group {
    /// The VGPRs of `thread` in a merged program: those of its vertex and those of its primitive.
    pub fn argument(&self, arg: Arg, thread: usize, chip: &Chip) -> Option<[u32; 3]> {
        let primitive = self.primitives.get(thread).map(|(primitive, _)| primitive);
        let vertex = |index: usize| Some(primitive?.vertices.get(index).copied().unwrap_or(0));
        let triple = |first: usize| {
            let bits = chip.primitive_vertex_bits;
            Some(vertex(first)? | vertex(first + 1)? << bits | vertex(first + 2)? << (2 * bits))
        };
        let invocation = || self.primitives.get(thread).map(|&(_, invocation)| invocation);
        match arg {
            Arg::GsVertexPair(pair) => {
                one(vertex(2 * usize::from(pair))? | vertex(2 * usize::from(pair) + 1)? << 16)
            }
            Arg::GsVertexTriple(0) => one(triple(0)? | invocation()? << 27),
            Arg::GsVertexTriple(_) => one(triple(3)?),
            Arg::PackedPrimitive => one(triple(0)?),
            Arg::GsPrimitiveId => one(primitive?.id),
            Arg::GsInvocationId => one(invocation()?),
            _ => self.vertices.get(thread)?.argument(arg),
        }
    }
}
