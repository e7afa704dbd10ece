//! Primitive set-up: culling, the viewport transform, and the planes that inputs are interpolated
//! with.

use core_pipeline::Api;
use shader_test::PolygonMode;

use super::clip::{ClipVertex, clip};
use super::coverage::{Bounds, Coverage};
use super::{MAX_VIEWPORTS, RasterState};
use crate::fragment::PlaneEquation;
use crate::{
    Draw, FragmentTraits, Geometry, OutputPrimitive, Primitive, Shape, Vertex, WindowOrigin,
};

const MAX_POINT_SIZE: f32 = 2048.0;

pub struct Setup<'a> {
    pub draw: &'a Draw,
    pub geometry: &'a Geometry,
    pub state: &'a RasterState,
    pub traits: FragmentTraits,
    /// Of the framebuffer.
    pub size: [u32; 2],
}

/// x, y, width and height.
struct Viewport([f64; 4]);

impl Viewport {
    /// Window x and y times w, and w.
    fn homogeneous(&self, [x, y, _, w]: [f64; 4]) -> [f64; 3] {
        let [left, bottom, width, height] = self.0;
        [left * w + (x + w) * width / 2.0, bottom * w + (y + w) * height / 2.0, w]
    }

    fn project(&self, position: [f64; 4]) -> [f64; 2] {
        let [x, y, w] = self.homogeneous(position);
        [x / w, y / w]
    }
}

/// The planes that give each corner's weight over w, and the determinant, which is positive if the
/// corners turn from x towards y. `None` if they lie on a line.
///
/// The planes are the inverse of the matrix of the corners, as in Olano and Greer's "Triangle scan
/// conversion using 2D homogeneous coordinates". That works even where some are behind the eye.
fn weight_planes(corners: [[f64; 3]; 3]) -> Option<([PlaneEquation; 3], f64)> {
    // A corner's cofactors are the cross product of the other two.
    let cofactors = [0, 1, 2].map(|corner| {
        let a = corners[(corner + 1) % 3];
        let b = corners[(corner + 2) % 3];
        [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
    });
    let determinant: f64 = (0..3).map(|axis| corners[0][axis] * cofactors[0][axis]).sum();
    if !determinant.is_normal() {
        return None;
    }
    Some((cofactors.map(|plane| plane.map(|value| value / determinant)), determinant))
}

impl<'a> Setup<'a> {
    /// `None` if nothing of the primitive can be seen.
    pub fn primitive(&self, assembled: &OutputPrimitive) -> Option<(Primitive<'a>, Vec<Coverage>)> {
        let count = self.geometry.shape.vertex_count();
        let vertex =
            |corner: usize| &self.geometry.vertices[assembled.vertices[corner % count] as usize];
        // The corners are rotated to have the provoking vertex first, which keeps their winding.
        let first = if self.draw.provoking_last { count - 1 } else { 0 };
        let corners = [0, 1, 2].map(|corner| vertex(first + corner));
        let provoking = corners[0];
        if self.is_culled(&corners) {
            return None;
        }

        let clip_vertex = |at| ClipVertex::new(vertex(at), self.geometry.clip_mask, self.state);
        let clipped = clip((0..count).map(clip_vertex).collect());
        if clipped.len() < count {
            return None;
        }
        let rect = self.state.viewports[provoking.viewport as usize % MAX_VIEWPORTS];
        let viewport = Viewport(rect.map(f64::from));
        let outline: Vec<_> =
            clipped.iter().map(|vertex| viewport.project(vertex.position)).collect();

        let positions = corners.map(|corner| corner.position.map(f64::from));
        let on_screen = positions.map(|position| viewport.homogeneous(position));
        let (weights, front_facing) = self.weights(on_screen, &outline, provoking)?;
        if self.state.cull_back_faces && !front_facing {
            return None;
        }
        let primitive = Primitive {
            params: corners.map(|corner| corner.params.as_slice()),
            shape: self.geometry.shape,
            front_facing,
            id: assembled.id,
            layer: provoking.layer,
            viewport: provoking.viewport,
            view_index: self.draw.view_index,
            weights,
            w: positions.map(|position| position[3]),
            depth: self.depth_plane(&weights, positions.map(|position| position[2])),
            origin: self.origin(),
        };
        let coverages = self.coverage(&outline, provoking, front_facing, &self.bounds(&viewport));
        Some((primitive, coverages))
    }

    /// Whether some cull distance is negative at every corner.
    fn is_culled(&self, corners: &[&Vertex; 3]) -> bool {
        let behind = |plane: usize| corners.iter().all(|corner| corner.distances[plane] < 0.0);
        (0..8).any(|plane| self.geometry.cull_mask >> plane & 1 != 0 && behind(plane))
    }

    fn point_size(&self, vertex: &Vertex) -> f64 {
        let size = vertex.point_size.filter(|size| self.state.program_point_size && *size > 1.0);
        size.map_or(1.0, |size| size.min(MAX_POINT_SIZE)).into()
    }

    /// The planes, and whether the primitive faces the front.
    fn weights(
        &self,
        mut corners: [[f64; 3]; 3],
        outline: &[[f64; 2]],
        first: &Vertex,
    ) -> Option<([PlaneEquation; 3], bool)> {
        // Vulkan's y points down the picture, and OpenGL's up.
        let down = if self.state.api == Api::OpenGl { -1.0 } else { 1.0 };
        match self.geometry.shape {
            Shape::Triangles => {
                weight_planes(corners).map(|(planes, turn)| (planes, turn * down < 0.0))
            }
            Shape::Lines => {
                // A third corner infinitely far to the side makes the weights constant across the
                // line.
                corners[2] = [outline[0][1] - outline[1][1], outline[1][0] - outline[0][0], 0.0];
                weight_planes(corners).map(|(planes, _)| ([planes[0], planes[1], [0.0; 3]], true))
            }
            Shape::Points => {
                // The corners of a triangle that spans the point's square, as `POINT_COORD` does.
                let [x, y] = outline[0];
                let w = corners[0][2];
                let size = self.point_size(first);
                let corner = |[s, t]: [f32; 2]| {
                    let dx = (f64::from(s) - 0.5) * size;
                    let dy = (f64::from(t) - 0.5) * size * down;
                    [(x + dx) * w, (y + dy) * w, w]
                };
                weight_planes(Primitive::POINT_COORD.map(corner)).map(|(planes, _)| (planes, true))
            }
        }
    }

    /// z / w is the sum of each corner's z times its weight over w.
    fn depth_plane(&self, weights: &[PlaneEquation; 3], z: [f64; 3]) -> PlaneEquation {
        let term = |term: usize| (0..3).map(|corner| weights[corner][term] * z[corner]).sum();
        let [a, b, c]: PlaneEquation = std::array::from_fn(term);
        // OpenGL's depths run from -1 to 1, and the window's from 0 to 1.
        if self.state.api == Api::OpenGl { [a / 2.0, b / 2.0, (c + 1.0) / 2.0] } else { [a, b, c] }
    }

    fn origin(&self) -> WindowOrigin {
        let shift = if self.traits.pixel_center_integer { -0.5 } else { 0.0 };
        if self.state.api == Api::OpenGl && self.traits.origin_upper_left {
            WindowOrigin { offset: [shift, f64::from(self.size[1]) + shift], y_scale: -1.0 }
        } else {
            WindowOrigin { offset: [shift; 2], y_scale: 1.0 }
        }
    }

    /// The pixels that are in the viewport, in the framebuffer and in the selected rows.
    fn bounds(&self, viewport: &Viewport) -> Bounds {
        let [left, bottom, width, height] = viewport.0;
        let selected = &self.state.selection.rows;
        let right = ((left + width) as u32).min(self.size[0]);
        let top = ((bottom + height) as u32).min(self.size[1]);
        Bounds {
            columns: left as u32..right,
            rows: (bottom as u32).max(selected.start)..top.min(selected.end),
        }
    }

    /// One shape, or one for each edge or corner of a polygon that is not filled.
    fn coverage(
        &self,
        outline: &[[f64; 2]],
        first: &Vertex,
        front_facing: bool,
        bounds: &Bounds,
    ) -> Vec<Coverage> {
        let point = |&at: &[f64; 2]| Coverage::of_point(at, self.point_size(first), bounds);
        let edge =
            |at: usize| Coverage::of_line(outline[at], outline[(at + 1) % outline.len()], bounds);
        match (self.geometry.shape, self.state.polygon_modes[usize::from(front_facing)]) {
            (Shape::Points, _) | (Shape::Triangles, PolygonMode::Point) => {
                outline.iter().map(point).collect()
            }
            (Shape::Lines, _) => vec![edge(0)],
            (Shape::Triangles, PolygonMode::Line) => (0..outline.len()).map(edge).collect(),
            (Shape::Triangles, PolygonMode::Fill) => vec![Coverage::of_polygon(outline, bounds)],
        }
    }
}
