//! The fixed-function tessellator: from a patch's levels to points in its domain and the primitives
//! between them.
//!
//! A level says into how many segments an edge is cut. Triangles and quads are cut into concentric
//! rings: the outer levels give the outermost, and the inner levels the rest. Each side of a ring
//! is then stitched to the next ring's with a strip of triangles. A quad has only one such ring,
//! around a regular grid.

use std::collections::BTreeMap;

use crate::Shape;

const MAX_LEVEL: f32 = 64.0;
const JUST_ABOVE_ONE: f32 = 1.0 + 1.0 / 4096.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    Triangles,
    Quads,
    Isolines,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    Equal,
    FractionalEven,
    FractionalOdd,
}

/// The layout that the shaders declare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tessellator {
    pub domain: Domain,
    pub spacing: Spacing,
    pub clockwise: bool,
    pub point_mode: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tessellation {
    /// `gl_TessCoord.xy` of each vertex. In a triangle, z is exactly `1 - x - y`.
    pub coords: Vec<[f32; 2]>,
    /// Places in `coords`; points and lines use the first one or two.
    pub primitives: Vec<[u32; 3]>,
}

impl Tessellator {
    pub fn shape(&self) -> Shape {
        match self.domain {
            _ if self.point_mode => Shape::Points,
            Domain::Isolines => Shape::Lines,
            _ => Shape::Triangles,
        }
    }

    /// The levels are in the API's order. The result is empty if they discard the patch.
    pub fn run(&self, outer: [f32; 4], inner: [f32; 2]) -> Tessellation {
        let used = match self.domain {
            Domain::Isolines => 2,
            Domain::Triangles => 3,
            Domain::Quads => 4,
        };
        let mut mesh = Mesh::default();
        if outer[..used].iter().all(|&level| level > 0.0) {
            let edges = outer.map(|level| cuts(self.spacing, level));
            match self.domain {
                Domain::Isolines => mesh.isolines(cuts(Spacing::Equal, outer[0]), &edges[1]),
                Domain::Triangles => {
                    mesh.triangles(&edges[..3], self.inner_cuts(&inner[..1], &edges[..3]))
                }
                Domain::Quads => mesh.quads(&edges, self.inner_cuts(&inner, &edges)),
            }
        }
        let mut result = mesh.result;
        match self.shape() {
            Shape::Points => {
                result.primitives =
                    (0..result.coords.len() as u32).map(|point| [point; 3]).collect()
            }
            Shape::Triangles if self.clockwise => {
                for corners in &mut result.primitives {
                    corners.swap(1, 2);
                }
            }
            _ => {}
        }
        result
    }

    /// `None` if nothing at all is subdivided. Otherwise a level of 1 counts as just above 1.
    fn inner_cuts(&self, levels: &[f32], edges: &[Vec<f32>]) -> Option<Vec<Vec<f32>>> {
        let is_whole = |cuts: &Vec<f32>| cuts.len() == 2;
        let inside_is_whole = levels.iter().all(|&level| is_whole(&cuts(self.spacing, level)));
        if inside_is_whole && edges.iter().all(is_whole) {
            return None;
        }
        Some(levels.iter().map(|level| cuts(self.spacing, level.max(JUST_ABOVE_ONE))).collect())
    }
}

/// Sixteen fractional bits, as in the hardware, make `1 - x` exact, so that neighbouring patches
/// meet.
fn snap(value: f32) -> f32 {
    libm::roundf(value * 65536.0) / 65536.0
}

/// Where an edge is cut, from 0 to 1 and symmetric about the middle.
fn cuts(spacing: Spacing, level: f32) -> Vec<f32> {
    // Unlike `clamp`, this makes a NaN the lowest level.
    let bounded = |low: f32, high: f32| if level > low { level.min(high) } else { low };
    let (level, segments) = match spacing {
        Spacing::Equal => {
            let level = libm::ceilf(bounded(1.0, MAX_LEVEL));
            (level, level)
        }
        Spacing::FractionalEven => {
            let level = bounded(2.0, MAX_LEVEL);
            (level, 2.0 * libm::ceilf(level / 2.0))
        }
        Spacing::FractionalOdd => {
            let level = bounded(1.0, MAX_LEVEL - 1.0);
            (level, 2.0 * libm::ceilf((level - 1.0) / 2.0) + 1.0)
        }
    };
    let segments = segments as usize;
    // Fractional spacing has two short segments, which go on either side of the middle.
    let lower = |cut: usize| match cut {
        0 => 0.0,
        _ if cut < segments / 2 => snap(cut as f32 / level),
        _ if segments.is_multiple_of(2) => 0.5,
        _ => snap(0.5 - 0.5 / level),
    };
    let position = |cut| if 2 * cut <= segments { lower(cut) } else { 1.0 - lower(segments - cut) };
    (0..=segments).map(position).collect()
}

/// A point on one side of a ring.
#[derive(Clone, Copy)]
struct Point {
    /// How far along the side it is, counter-clockwise.
    along: f32,
    vertex: u32,
}

#[derive(Default)]
struct Mesh {
    result: Tessellation,
    /// The vertex at each place, by the bits of its coordinates.
    known: BTreeMap<[u32; 2], u32>,
}

impl Mesh {
    fn vertex(&mut self, coord: [f32; 2]) -> u32 {
        *self.known.entry(coord.map(f32::to_bits)).or_insert_with(|| {
            self.result.coords.push(coord);
            self.result.coords.len() as u32 - 1
        })
    }

    /// A point for each cut. `place` says where in the domain that is.
    fn side(&mut self, cuts: &[f32], place: impl Fn(f32) -> [f32; 2]) -> Vec<Point> {
        cuts.iter().map(|&along| Point { along, vertex: self.vertex(place(along)) }).collect()
    }

    fn add_primitive(&mut self, corners: [Point; 3]) {
        self.result.primitives.push(corners.map(|corner| corner.vertex));
    }

    /// Fills the strip between two sides, always taking the segment whose middle comes first.
    fn stitch(&mut self, mut outer: &[Point], mut inner: &[Point]) {
        let twice_middle = |side: &[Point]| match side {
            [start, end, ..] => start.along + end.along,
            _ => f32::INFINITY,
        };
        while outer.len() > 1 || inner.len() > 1 {
            if twice_middle(outer) <= twice_middle(inner) {
                self.add_primitive([outer[0], outer[1], inner[0]]);
                outer = &outer[1..];
            } else {
                self.add_primitive([outer[0], inner[1], inner[0]]);
                inner = &inner[1..];
            }
        }
    }

    /// There is no line at v = 1.
    fn isolines(&mut self, lines: Vec<f32>, along: &[f32]) {
        for &v in &lines[..lines.len() - 1] {
            for pair in self.side(along, |u| [u, v]).windows(2) {
                self.add_primitive([pair[0], pair[1], pair[1]]);
            }
        }
    }

    /// The side of a ring along the edge where coordinate `edge` is 0; `inset` is the cut that the
    /// ring starts from.
    fn triangle_side(&mut self, edge: usize, cuts: &[f32], inset: f32) -> Vec<Point> {
        let third = snap(inset / 3.0);
        self.side(cuts, |along| {
            // Corners and the centre belong to several sides, which must agree on them to the last
            // bit.
            let rising = match along {
                _ if inset == 0.5 => return [snap(1.0 / 3.0); 2],
                _ if along == inset => 2.0 * third,
                _ if along == 1.0 - inset => 1.0 - 4.0 * third,
                _ => along - third,
            };
            let mut weights = [2.0 * third, 1.0 - 2.0 * third - rising, rising];
            weights.rotate_right(edge);
            [weights[0], weights[1]]
        })
    }

    fn triangles(&mut self, edges: &[Vec<f32>], inner: Option<Vec<Vec<f32>>>) {
        let mut ring = [0, 1, 2].map(|edge| self.triangle_side(edge, &edges[edge], 0.0));
        if let Some(inner) = inner {
            let cuts = &inner[0];
            let segments = cuts.len() - 1;
            // Each ring has two segments fewer on a side than the one around it.
            for depth in 1..=segments / 2 {
                let next = [0, 1, 2].map(|edge| {
                    self.triangle_side(edge, &cuts[depth..=segments - depth], cuts[depth])
                });
                for (outer, inner) in ring.iter().zip(&next) {
                    self.stitch(outer, inner);
                }
                ring = next;
            }
        }
        // The innermost ring is a point, or else one triangle.
        if ring[0].len() == 2 {
            self.add_primitive([ring[2][0], ring[0][0], ring[1][0]]);
        }
    }

    /// The side along edge `edge` (u = 0, v = 0, u = 1, v = 1), at `inset` from it.
    fn quad_side(&mut self, edge: usize, cuts: &[f32], inset: f32) -> Vec<Point> {
        self.side(cuts, |along| match edge {
            0 => [inset, 1.0 - along],
            1 => [along, inset],
            2 => [1.0 - inset, along],
            _ => [1.0 - along, 1.0 - inset],
        })
    }

    fn quads(&mut self, edges: &[Vec<f32>; 4], inner: Option<Vec<Vec<f32>>>) {
        let Some(inner) = inner else { return self.grid(&[0.0, 1.0], &[0.0, 1.0]) };
        // The grid has every cut but those on the outer edges.
        let [us, vs] = [0, 1].map(|axis| &inner[axis][1..inner[axis].len() - 1]);
        for (edge, cuts) in edges.iter().enumerate() {
            let outer = self.quad_side(edge, cuts, 0.0);
            let inner = if edge % 2 == 0 {
                self.quad_side(edge, vs, us[0])
            } else {
                self.quad_side(edge, us, vs[0])
            };
            self.stitch(&outer, &inner);
        }
        self.grid(us, vs);
    }

    fn grid(&mut self, us: &[f32], vs: &[f32]) {
        for pair in vs.windows(2) {
            let below = self.side(us, |u| [u, pair[0]]);
            let above = self.side(us, |u| [u, pair[1]]);
            self.stitch(&below, &above);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tessellator(domain: Domain, spacing: Spacing) -> Tessellator {
        Tessellator { domain, spacing, clockwise: false, point_mode: false }
    }

    #[test]
    fn triangles_tile_the_domain_counter_clockwise() {
        for (domain, area) in [(Domain::Triangles, 0.5), (Domain::Quads, 1.0)] {
            for spacing in [Spacing::Equal, Spacing::FractionalEven, Spacing::FractionalOdd] {
                for (outer, inner) in [
                    ([1.0; 4], [1.0; 2]),
                    ([3.5, 1.0, 7.2, 2.0], [1.0, 4.1]),
                    ([99.0; 4], [5.0; 2]),
                ] {
                    let mesh = tessellator(domain, spacing).run(outer, inner);
                    let areas = mesh.primitives.iter().map(|corners| {
                        let [a, b, c] = corners.map(|corner| mesh.coords[corner as usize]);
                        0.5 * ((b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]))
                    });
                    let case = format!("{domain:?} {spacing:?} {outer:?}");
                    assert!(areas.clone().all(|area| area >= 0.0), "{case}");
                    assert!((areas.sum::<f32>() - area).abs() < 1e-4, "{case}");
                }
            }
        }
    }

    #[test]
    fn counts_follow_the_levels() {
        let counts = |domain, outer, inner| {
            let mesh = tessellator(domain, Spacing::Equal).run(outer, inner);
            (mesh.coords.len(), mesh.primitives.len())
        };
        assert_eq!(counts(Domain::Triangles, [3.0; 4], [3.0; 2]), (12, 13));
        assert_eq!(counts(Domain::Quads, [2.0; 4], [2.0; 2]), (9, 8));
        assert_eq!(counts(Domain::Isolines, [2.0, 3.0, 0.0, 0.0], [0.0; 2]), (8, 6));
        assert_eq!(counts(Domain::Quads, [1.0, f32::NAN, 1.0, 1.0], [1.0; 2]), (0, 0));
    }
}
