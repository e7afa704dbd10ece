//! What the hardware puts into the registers of a pixel wave.
//!
//! There is one sample, at the centre, so all the places of interpolation are the same.

use std::ops::Range;

use core_pipeline::executable::gcn::{Arg, Barycentric, PsInputMode};
use sim::mask::first_lanes;
use sim::{Primitive, Quad, Shape, simd};

use crate::core::PRIM_MASK;
use crate::launch::{Arguments, one, write_each_thread};
use crate::program::Program;
use crate::registers::{PIXEL_WAVE_ID, Vector};

/// The rasteriser may call any corner of a triangle its first. Ours does so whenever the program
/// could tell.
#[derive(Clone, Copy)]
pub struct Rotation {
    is_on: bool,
    /// The chip puts per-vertex inputs back in the API's order by itself.
    pub spares_per_vertex_inputs: bool,
}

impl Rotation {
    pub fn of(program: &Program) -> Self {
        let reads_vertices =
            program.config.ps_inputs.iter().any(|input| input.mode == PsInputMode::PerVertex);
        let is_on = reads_vertices || program.config.find(Arg::ProvokingVertex).is_some();
        Self { is_on, spares_per_vertex_inputs: program.chip.reports_provoking_vertex }
    }

    /// Which of the hardware's vertices is the provoking one.
    fn provoking_vertex(self, primitive: &Primitive) -> u32 {
        if self.is_on && primitive.shape == Shape::Triangles {
            (primitive.id % 3 + 1) % 3
        } else {
            0
        }
    }

    /// From a value for each of the API's vertices to one for each of the hardware's.
    pub fn rotate<T>(self, primitive: &Primitive, mut values: [T; 3]) -> [T; 3] {
        values.rotate_right(self.provoking_vertex(primitive) as usize);
        values
    }
}

pub struct PixelWave<'a> {
    pub quads: &'a [Quad],
    pub primitives: &'a [Primitive<'a>],
    pub rotation: Rotation,
}

impl PixelWave<'_> {
    /// Fills a register from the floats of each quad's four lanes.
    #[inline(always)]
    fn write_quads<const N: usize>(
        &self,
        vgprs: &mut [Vector; N],
        floats: impl Fn(&Primitive, &Quad) -> [[f32; 4]; N],
    ) {
        simd::vectorised(
            #[inline(always)]
            || {
                for (index, quad) in self.quads.iter().enumerate() {
                    let values = floats(&self.primitives[quad.primitive as usize], quad);
                    for (vgpr, values) in vgprs.iter_mut().zip(values) {
                        vgpr.values.as_chunks_mut().0[index] = values.map(f32::to_bits);
                    }
                }
            },
        );
        for vgpr in vgprs {
            vgpr.poison = !first_lanes(4 * self.quads.len());
        }
    }

    #[inline(always)]
    fn barycentrics(&self, primitive: &Primitive, quad: &Quad, is_linear: bool) -> [[f32; 4]; 2] {
        let [i, j] = primitive.quad_barycentrics(quad, is_linear);
        if !self.rotation.is_on {
            return [i, j];
        }
        let first = [0, 1, 2, 3].map(|lane| 1.0 - i[lane] - j[lane]);
        let [_, i, j] = self.rotation.rotate(primitive, [first, i, j]);
        [i, j]
    }
}

impl Arguments for PixelWave<'_> {
    fn of_thread(&self, arg: Arg, lane: usize) -> Option<[u32; 3]> {
        let primitive_of = |quad: &Quad| &self.primitives[quad.primitive as usize];
        let quad = &self.quads[lane / 4];
        let primitive = primitive_of(quad);
        let pixel = quad.pixel(lane % 4);
        let floats = |values: [f32; 3]| Some(values.map(f32::to_bits));
        match arg {
            Arg::ProvokingVertex => {
                // Two bits for each quad.
                let vertices =
                    self.quads.iter().map(|it| self.rotation.provoking_vertex(primitive_of(it)));
                one(vertices.rev().fold(0, |bits, vertex| bits << 2 | vertex))
            }
            Arg::PullModel => {
                let [i, j] = primitive.barycentrics(pixel, [0.0; 2]).perspective;
                let inverse_w = primitive.frag_coord(pixel)[3];
                floats([i * inverse_w, j * inverse_w, inverse_w])
            }
            Arg::FragPosition(2) => floats([primitive.frag_coord(pixel)[2]; 3]),
            Arg::FragPosition(3) => floats([1.0 / primitive.frag_coord(pixel)[3]; 3]),
            Arg::FrontFace => floats([if primitive.front_facing { 1.0 } else { -1.0 }; 3]),
            Arg::Ancillary => one((primitive.layer & 0x1fff) << 16),
            Arg::SampleCoverage => one(quad.coverage >> (lane % 4) & 1),
            Arg::InnerCoverage => one(u32::from(primitive.covers_whole(pixel))),
            // It is said to overlap the wave before it, so that its code for waiting runs.
            Arg::Collision => one(1 << 31 | (PIXEL_WAVE_ID - 1) << 16 | PIXEL_WAVE_ID),
            Arg::PixelPosition => one(pixel[0] | pixel[1] << 16),
            Arg::PrimMask => one(PRIM_MASK),
            Arg::ViewIndex => one(primitive.view_index),
            _ => None,
        }
    }

    /// The arguments that nearly every shader has go a quad at a time.
    fn of_wave(&self, arg: Arg, lanes: Range<usize>, vgprs: &mut [Vector]) {
        use Barycentric::*;
        if let (Arg::Barycentric(kind), Some(pair)) = (arg, vgprs.first_chunk_mut()) {
            let is_linear = matches!(kind, LinearSample | LinearCenter | LinearCentroid);
            self.write_quads(
                pair,
                #[inline(always)]
                |primitive, quad| self.barycentrics(primitive, quad, is_linear),
            );
        } else if let (Arg::FragPosition(axis @ 0..2), Some(vgpr)) = (arg, vgprs.first_chunk_mut())
        {
            self.write_quads(
                vgpr,
                #[inline(always)]
                |primitive, quad| [primitive.quad_positions(quad)[usize::from(axis)]],
            );
        } else {
            write_each_thread(self, arg, lanes, vgprs);
        }
    }
}
