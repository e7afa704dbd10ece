//! What the rasteriser hands to the fragment stage, and what it gets back.

use crate::{Param, Shape, Texel};

pub const MAX_COLOR_TARGETS: usize = 8;

/// Two by two pixels, which are shaded together so that derivatives can be taken. Lane `n` is pixel
/// `(x + (n & 1), y + (n >> 1))`. The lanes outside `coverage` are helpers: they run the shader for
/// their neighbours' sake, and write nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quad {
    pub x: u32,
    pub y: u32,
    pub coverage: u8,
    /// A place in [`FragmentBatch::primitives`].
    pub primitive: u32,
}

impl Quad {
    #[inline(always)]
    pub fn pixel(&self, lane: usize) -> [u32; 2] {
        [self.x + (lane as u32 & 1), self.y + (lane as u32 >> 1)]
    }

    /// The covered lanes.
    #[inline(always)]
    pub fn lanes(&self) -> impl Iterator<Item = usize> + use<> {
        let coverage = self.coverage;
        (0..4).filter(move |lane| coverage >> lane & 1 != 0)
    }

    /// The lane that covers `pixel`, if one does.
    pub fn lane_of(&self, pixel: [u32; 2]) -> Option<usize> {
        self.lanes().find(|&lane| self.pixel(lane) == pixel)
    }
}

/// Any number of quads, sorted by primitive; the engine splits them into waves.
#[derive(Clone, Copy, Debug)]
pub struct FragmentBatch<'a> {
    pub primitives: &'a [Primitive<'a>],
    pub quads: &'a [Quad],
}

/// The weights `(i, j)` of vertices 1 and 2: an input is `p0 + i * (p1 - p0) + j * (p2 - p0)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Barycentrics {
    pub perspective: [f32; 2],
    pub linear: [f32; 2],
}

/// How `gl_FragCoord` follows from a place in the framebuffer: `(x + offset[0], y * y_scale +
/// offset[1])`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WindowOrigin {
    pub offset: [f64; 2],
    pub y_scale: f64,
}

/// A function of the place in the framebuffer: `a * x + b * y + c`.
pub(crate) type PlaneEquation = [f64; 3];

#[inline]
pub(crate) fn evaluate(plane: &PlaneEquation, [x, y]: [f64; 2]) -> f64 {
    plane[0] * x + plane[1] * y + plane[2]
}

/// A primitive as it was before clipping, which only takes pixels away. There is one sample, at the
/// pixel's centre.
#[derive(Clone, Debug)]
pub struct Primitive<'a> {
    /// The parameters of the three vertices. Flat inputs come from the first. Points and lines
    /// repeat vertices.
    pub params: [&'a [Param]; 3],
    pub shape: Shape,
    pub front_facing: bool,
    /// Of the input primitive; a geometry shader's `gl_PrimitiveID` travels as a parameter.
    pub id: u32,
    pub layer: u32,
    pub viewport: u32,
    pub view_index: u32,
    /// Each vertex's weight divided by the point's `w`, which is linear on the screen.
    pub(crate) weights: [PlaneEquation; 3],
    /// Each vertex's `w`.
    pub(crate) w: [f64; 3],
    pub(crate) depth: PlaneEquation,
    pub(crate) origin: WindowOrigin,
}

/// A place in the window for a primitive that does not go through the rasteriser: a right triangle
/// whose second vertex is `side` pixels across from its first, and its third as far down.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub first_vertex: [f64; 2],
    pub side: f64,
    pub w: [f64; 3],
    pub depths: [f64; 3],
}

impl<'a> Primitive<'a> {
    /// A triangle that faces the front, with an id, a layer, a viewport and a view of 0.
    pub fn placed(params: [&'a [Param]; 3], placement: Placement, origin: WindowOrigin) -> Self {
        let Placement { first_vertex: [x, y], side, w, depths } = placement;
        let step = 1.0 / side;
        let weights =
            [[-step, -step, 1.0 + (x + y) * step], [step, 0.0, -x * step], [0.0, step, -y * step]];
        let depth_term = |term: usize| (0..3).map(|at| weights[at][term] * depths[at]).sum();
        Self {
            params,
            shape: Shape::Triangles,
            front_facing: true,
            id: 0,
            layer: 0,
            viewport: 0,
            view_index: 0,
            weights: std::array::from_fn(|at| weights[at].map(|term| term / w[at])),
            w,
            depth: std::array::from_fn(depth_term),
            origin,
        }
    }

    /// `gl_PointCoord` at the three vertices: on a point it interpolates like any other input.
    pub const POINT_COORD: [[f32; 2]; 3] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];

    /// Whether all of the pixel's square is inside the primitive: each of its corners is.
    pub fn covers_whole(&self, pixel: [u32; 2]) -> bool {
        let is_inside = |corner| {
            let [i, j] = self.barycentrics(pixel, corner).linear;
            i >= 0.0 && j >= 0.0 && i + j <= 1.0
        };
        let corners = [[-0.5, -0.5], [0.5, -0.5], [-0.5, 0.5], [0.5, 0.5]];
        self.shape == crate::Shape::Triangles && corners.into_iter().all(is_inside)
    }

    /// At `offset` pixels from the centre of `pixel`.
    #[inline(always)]
    pub fn barycentrics(&self, pixel: [u32; 2], offset: [f32; 2]) -> Barycentrics {
        let [x, y] = centre(pixel);
        let over_w = self.weights_over_w([x + f64::from(offset[0]), y + f64::from(offset[1])]);
        // The weights add up to 1, so these add up to 1 / w.
        let w = 1.0 / (over_w[0] + over_w[1] + over_w[2]);
        Barycentrics {
            perspective: [(over_w[1] * w) as f32, (over_w[2] * w) as f32],
            linear: [(over_w[1] * self.w[1]) as f32, (over_w[2] * self.w[2]) as f32],
        }
    }

    /// `gl_FragCoord`, with the shader's origin and pixel centre applied. Its last component is `1
    /// / w`.
    #[inline(always)]
    pub fn frag_coord(&self, pixel: [u32; 2]) -> [f32; 4] {
        let at = centre(pixel);
        let inverse_w: f64 = self.weights_over_w(at).iter().sum();
        let WindowOrigin { offset, y_scale } = self.origin;
        let x = at[0] + offset[0];
        let y = at[1] * y_scale + offset[1];
        [x as f32, y as f32, evaluate(&self.depth, at) as f32, inverse_w as f32]
    }

    /// The x of [`frag_coord`](Self::frag_coord) for the four lanes of a quad, and then the y.
    #[inline(always)]
    pub fn quad_positions(&self, quad: &Quad) -> [[f32; 4]; 2] {
        let [left, top, ..] = self.frag_coord(quad.pixel(0));
        let [right, bottom, ..] = self.frag_coord(quad.pixel(3));
        [[left, right, left, right], [top, top, bottom, bottom]]
    }

    /// One kind of [`barycentrics`](Self::barycentrics) at the centres of a quad's pixels: `i` for
    /// its four lanes, and then `j`.
    #[inline(always)]
    pub fn quad_barycentrics(&self, quad: &Quad, is_linear: bool) -> [[f32; 4]; 2] {
        let mut weights = [[0.0; 4]; 2];
        let [all_i, all_j] = &mut weights;
        for (lane, (i, j)) in all_i.iter_mut().zip(all_j).enumerate() {
            let both = self.barycentrics(quad.pixel(lane), [0.0; 2]);
            [*i, *j] = if is_linear { both.linear } else { both.perspective };
        }
        weights
    }

    #[inline(always)]
    fn weights_over_w(&self, at: [f64; 2]) -> [f64; 3] {
        let [first, second, third] = &self.weights;
        [evaluate(first, at), evaluate(second, at), evaluate(third, at)]
    }
}

#[inline]
pub(crate) fn centre(pixel: [u32; 2]) -> [f64; 2] {
    [f64::from(pixel[0]) + 0.5, f64::from(pixel[1]) + 0.5]
}

/// What the fragment stage made of one quad.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct QuadOutput {
    /// The lanes that were not discarded. Those outside the quad's coverage are ignored.
    pub live: u8,
    /// For each colour target, the channels that were written, as bits. The others keep their
    /// contents.
    pub written: [u8; MAX_COLOR_TARGETS],
    /// By target, then lane: 32 bits a channel, of the type that the shader wrote.
    pub colors: [[Texel; 4]; MAX_COLOR_TARGETS],
    pub depth: Option<[f32; 4]>,
    pub sample_mask: Option<[u32; 4]>,
}

impl QuadOutput {
    /// No lane is live, and nothing is written. The colours are large, and mean nothing until
    /// `written` says so, so they are left.
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.live = 0;
        self.written = [0; MAX_COLOR_TARGETS];
        self.depth = None;
        self.sample_mask = None;
    }
}
