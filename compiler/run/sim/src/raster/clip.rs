//! Clips in homogeneous coordinates. Only positions are clipped: inputs interpolate over the whole primitive.

use core_pipeline::Api;

use super::RasterState;
use crate::Vertex;

/// How many viewports wide the unclipped area is. Within it the viewport's edge merely cuts spans short.
const GUARD_BAND: f64 = 32.0;
const LEAST_W: f64 = 1e-20;
const BOUNDARIES: usize = 15;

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
        inside[..5].copy_from_slice(&[w - LEAST_W, band + x, band - x, band + y, band - y]);
        if !state.depth_clamp {
            inside[5..7]
                .copy_from_slice(&[if state.api == Api::OpenGl { z + w } else { z }, w - z]);
        }
        for plane in (0..8).filter(|plane| (clip_mask & state.clip_enables) >> plane & 1 != 0) {
            inside[7 + plane] = vertex.distances[plane].clamp(f32::MIN, f32::MAX).into();
        }
        Self { position, inside }
    }

    fn is_inside(&self, boundary: usize) -> bool {
        self.inside[boundary] >= 0.0
    }

    /// Always going from the inner vertex makes the two primitives on an edge agree on the result.
    fn crossing(&self, outer: &Self, boundary: usize) -> Self {
        let t = self.inside[boundary] / (self.inside[boundary] - outer.inside[boundary]);
        Self {
            position: std::array::from_fn(|at| {
                self.position[at] + t * (outer.position[at] - self.position[at])
            }),
            inside: std::array::from_fn(|at| {
                self.inside[at] + t * (outer.inside[at] - self.inside[at])
            }),
        }
    }
}

/// What is left of a point, a line or a convex polygon.
pub fn clip(mut vertices: Vec<ClipVertex>) -> Vec<ClipVertex> {
    if vertices
        .iter()
        .any(|vertex| vertex.inside.iter().chain(&vertex.position).any(|value| !value.is_finite()))
    {
        return Vec::new();
    }
    // The far side of w = 0 is cut last, since the guard band has by then removed all of it but a point.
    for boundary in (0..BOUNDARIES).rev() {
        if vertices.iter().any(|vertex| !vertex.is_inside(boundary)) {
            vertices = cut(&vertices, boundary);
        }
    }
    vertices
}

fn cut(vertices: &[ClipVertex], boundary: usize) -> Vec<ClipVertex> {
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
