//! Clips in homogeneous coordinates, by Sutherland and Hodgman's method: the primitive is cut by
//! one boundary after another. Only positions are clipped: inputs interpolate over the whole
//! primitive.

use core_pipeline::Api;

use super::RasterState;
use crate::Vertex;

/// How many viewports wide the unclipped area is. Within it the viewport's edge merely cuts spans
/// short.
const GUARD_BAND: f64 = 32.0;
const LEAST_W: f64 = 1e-20;
// The boundaries are w = 0 and the four sides of the guard band, then these.
const NEAR: usize = 5;
const FAR: usize = 6;
const FIRST_CLIP_PLANE: usize = 7;
const CLIP_PLANES: usize = 8;
const BOUNDARIES: usize = FIRST_CLIP_PLANE + CLIP_PLANES;

#[derive(Clone, Copy)]
pub struct ClipVertex {
    pub position: [f64; 4],
    /// How far inside each boundary it is.
    inside: [f64; BOUNDARIES],
}

impl ClipVertex {
    pub fn new(vertex: &Vertex, clip_mask: u8, state: &RasterState) -> Self {
        let position @ [x, y, z, w] = vertex.position.map(f64::from);
        let band = GUARD_BAND * w;
        let mut inside = [0.0; BOUNDARIES];
        inside[..NEAR].copy_from_slice(&[w - LEAST_W, band + x, band - x, band + y, band - y]);
        if !state.depth_clamp {
            // Depth runs from -w to w in OpenGL, and from 0 to w in Vulkan.
            inside[NEAR] = if state.api == Api::OpenGl { z + w } else { z };
            inside[FAR] = w - z;
        }
        let enabled = clip_mask & state.clip_enables;
        for plane in (0..CLIP_PLANES).filter(|plane| enabled >> plane & 1 != 0) {
            let distance = vertex.distances[plane].clamp(f32::MIN, f32::MAX);
            inside[FIRST_CLIP_PLANE + plane] = distance.into();
        }
        Self { position, inside }
    }

    fn is_finite(&self) -> bool {
        self.inside.iter().chain(&self.position).all(|value| value.is_finite())
    }

    fn is_inside(&self, boundary: usize) -> bool {
        self.inside[boundary] >= 0.0
    }

    /// Where the edge to `outer` meets a boundary. Always going from the inner vertex makes the two
    /// primitives on an edge agree on the result.
    fn crossing(&self, outer: &Self, boundary: usize) -> Self {
        let t = self.inside[boundary] / (self.inside[boundary] - outer.inside[boundary]);
        let mix = |from: f64, to: f64| from + t * (to - from);
        Self {
            position: std::array::from_fn(|at| mix(self.position[at], outer.position[at])),
            inside: std::array::from_fn(|at| mix(self.inside[at], outer.inside[at])),
        }
    }
}

/// What is left of a point, a line or a convex polygon.
pub fn clip(mut vertices: Vec<ClipVertex>) -> Vec<ClipVertex> {
    if !vertices.iter().all(ClipVertex::is_finite) {
        return Vec::new();
    }
    // The far side of w = 0 is cut last, since the guard band has by then removed all of it but a
    // point.
    for boundary in (0..BOUNDARIES).rev() {
        if vertices.iter().any(|vertex| !vertex.is_inside(boundary)) {
            vertices = cut(&vertices, boundary);
        }
    }
    vertices
}

fn cut(vertices: &[ClipVertex], boundary: usize) -> Vec<ClipVertex> {
    // Only a polygon has an edge from its last vertex back to its first.
    let edges = if vertices.len() > 2 { vertices.len() } else { vertices.len() - 1 };
    let mut kept = Vec::new();
    for (at, vertex) in vertices.iter().enumerate() {
        let next = &vertices[(at + 1) % vertices.len()];
        match (vertex.is_inside(boundary), next.is_inside(boundary)) {
            (true, false) if at < edges => kept.extend([*vertex, vertex.crossing(next, boundary)]),
            (true, _) => kept.push(*vertex),
            (false, true) if at < edges => kept.push(next.crossing(vertex, boundary)),
            (false, _) => {}
        }
    }
    kept
}
