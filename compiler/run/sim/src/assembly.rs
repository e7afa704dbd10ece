//! Primitive assembly: takes strips, fans, loops and quads apart into lists.

use std::ops::Range;

use core_pipeline::Topology;
use shader_test::Mode;

use crate::Draw;
use crate::geometry::strip_triangle;

pub(crate) fn topology(mode: Mode) -> Topology {
    match mode {
        Mode::Points => Topology::Points,
        Mode::Lines | Mode::LineLoop | Mode::LineStrip => Topology::Lines,
        Mode::LinesAdjacency | Mode::LineStripAdjacency => Topology::LinesAdjacency,
        Mode::TrianglesAdjacency | Mode::TriangleStripAdjacency => Topology::TrianglesAdjacency,
        Mode::Patches => Topology::Patches,
        _ => Topology::Triangles,
    }
}

impl Draw {
    /// Instance 0 of a draw of consecutive vertices. Vertices that complete no primitive are left
    /// out.
    pub fn new(
        mode: Mode,
        vertex_ids: Range<u32>,
        patch_vertices: u32,
        provoking_last: bool,
    ) -> Self {
        let topology = topology(mode);
        let size = match topology {
            Topology::Points => 1,
            Topology::Lines => 2,
            Topology::Triangles => 3,
            Topology::LinesAdjacency => 4,
            Topology::TrianglesAdjacency => 6,
            Topology::Patches => patch_vertices.max(1),
        };
        let indices = indices(mode, vertex_ids.len() as u32, size, provoking_last);
        let used = indices.iter().max().map_or(0, |last| last + 1);
        Self {
            topology,
            vertices_per_primitive: size as usize,
            mesh_workgroups: [1; 3],
            vertex_ids: vertex_ids.start..vertex_ids.start + used,
            indices,
            primitives_per_id: match mode {
                Mode::Quads | Mode::QuadStrip => 2,
                Mode::Polygon => u32::MAX,
                _ => 1,
            },
            instance: 0,
            view_index: 0,
            default_outer_levels: [1.0; 4],
            default_inner_levels: [1.0; 2],
            provoking_last,
        }
    }
}

/// The vertices of each primitive, where one has `size` of the draw's `count`. Each is turned so
/// that its provoking vertex, which gives it its flat inputs, comes first or last.
fn indices(mode: Mode, count: u32, size: u32, provoking_last: bool) -> Vec<u32> {
    // Every `step`th vertex from which there are `span` to take.
    let starts = |span: u32, step: usize| (0..(count + 1).saturating_sub(span)).step_by(step);
    // Two triangles that both have the quad's provoking vertex.
    let quad = |[a, b, c, d]: [u32; 4]| {
        if provoking_last { [a, b, d, b, c, d] } else { [a, b, c, a, c, d] }
    };
    match mode {
        Mode::LineStrip | Mode::LineStripAdjacency => {
            starts(size, 1).flat_map(|first| first..first + size).collect()
        }
        Mode::LineLoop if count > 1 => {
            (0..count).flat_map(|first| [first, (first + 1) % count]).collect()
        }
        Mode::TriangleStrip => {
            starts(3, 1).flat_map(|at| strip_triangle(at, at % 2 == 1, provoking_last)).collect()
        }
        Mode::TriangleFan | Mode::Polygon => {
            // The hub, vertex 0, is a polygon's provoking vertex and never a fan's.
            let hub_first = provoking_last == (mode == Mode::TriangleFan);
            let triangle = |at| if hub_first { [0, at + 1, at + 2] } else { [at + 1, at + 2, 0] };
            starts(3, 1).flat_map(triangle).collect()
        }
        Mode::Quads => starts(4, 4).flat_map(|at| quad([at, at + 1, at + 2, at + 3])).collect(),
        Mode::QuadStrip if provoking_last => {
            starts(4, 2).flat_map(|at| quad([at + 2, at, at + 1, at + 3])).collect()
        }
        Mode::QuadStrip => starts(4, 2).flat_map(|at| quad([at, at + 1, at + 3, at + 2])).collect(),
        Mode::TriangleStripAdjacency => {
            starts(6, 2).flat_map(|at| adjacent_strip_triangle(at, count)).collect()
        }
        _ => (0..count - count % size).collect(),
    }
}

/// The triangle that starts at vertex `at`, with the vertex across each edge between that edge's
/// ends.
fn adjacent_strip_triangle(at: u32, count: u32) -> [u32; 6] {
    // The first and the last triangle have no neighbour there, and take a vertex of their own.
    let behind = if at == 0 { 1 } else { at - 2 };
    let ahead = if at + 8 > count { at + 5 } else { at + 6 };
    if at.is_multiple_of(4) {
        [at, behind, at + 2, ahead, at + 4, at + 3]
    } else {
        [at + 2, behind, at, at + 3, at + 4, ahead]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_provoking_vertex_stays_at_its_end() {
        assert_eq!(Draw::new(Mode::TriangleStrip, 0..4, 0, true).indices, [0, 1, 2, 2, 1, 3]);
        assert_eq!(Draw::new(Mode::TriangleStrip, 0..4, 0, false).indices, [0, 1, 2, 1, 3, 2]);
        assert_eq!(Draw::new(Mode::Polygon, 0..4, 0, true).indices, [1, 2, 0, 2, 3, 0]);
    }

    #[test]
    fn spare_vertices_are_not_shaded() {
        assert_eq!(Draw::new(Mode::Patches, 5..14, 4, true).vertex_ids, 5..13);
        assert_eq!(Draw::new(Mode::TriangleFan, 0..2, 0, true).vertex_ids, 0..0);
    }

    #[test]
    fn a_strip_with_adjacency_shares_neighbours() {
        let draw = Draw::new(Mode::TriangleStripAdjacency, 0..8, 0, true);
        assert_eq!(draw.indices, [0, 1, 2, 6, 4, 3, 4, 0, 2, 5, 6, 7]);
    }
}
