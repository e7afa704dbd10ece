//! A pixel shader's inputs: interpolated by its own instructions, or on RV770 before it starts.

use core_pipeline::executable::r600::PixelInput;
use r600_isa::{Alu, AluOp, Chan, Source};
use sim::{Primitive, Quad, Result, simd};

use super::{Environment, Wave};
use crate::lanes::{LANES, Lanes, Taint};

#[derive(Clone, Copy)]
pub enum InputSource {
    Parameter(usize),
    PointCoord,
    Missing,
}

/// The quads of one wave.
#[derive(Clone, Copy)]
pub struct Pixels<'a> {
    pub quads: &'a [Quad],
    pub primitives: &'a [Primitive<'a>],
    /// For each of the shader's inputs.
    pub sources: &'a [InputSource],
}

impl Pixels<'_> {
    pub fn primitive(&self, lane: usize) -> &Primitive<'_> {
        &self.primitives[self.quads[lane / 4].primitive as usize]
    }

    pub fn pixel(&self, lane: usize) -> [u32; 2] {
        self.quads[lane / 4].pixel(lane % 4)
    }

    /// Sets each quad's four lanes to what `values` makes of its primitive, itself and its number.
    #[inline(always)]
    pub fn fill(
        &self,
        bits: &mut [u32; LANES],
        values: impl Fn(&Primitive, &Quad, usize) -> [u32; 4],
    ) {
        simd::vectorised(
            #[inline(always)]
            || {
                for (index, (lanes, quad)) in
                    bits.as_chunks_mut().0.iter_mut().zip(self.quads).enumerate()
                {
                    *lanes = values(&self.primitives[quad.primitive as usize], quad, index);
                }
            },
        );
    }
}

impl InputSource {
    /// One component of the input, at a primitive's three vertices.
    #[inline(always)]
    fn corners(self, primitive: &Primitive, component: usize) -> [f32; 3] {
        let [first, second, third] = primitive.params;
        match self {
            Self::Parameter(index) => {
                [first[index][component], second[index][component], third[index][component]]
                    .map(f32::from_bits)
            }
            Self::PointCoord => Primitive::POINT_COORD.map(|[s, t]| [s, t, 0.0, 1.0][component]),
            Self::Missing => [0.0; 3],
        }
    }
}

/// `i` and `j` are the weights of vertices 1 and 2, for the four lanes of a quad.
#[inline(always)]
fn blend([p0, p1, p2]: [f32; 3], [i, j]: [[f32; 4]; 2]) -> [u32; 4] {
    std::array::from_fn(|lane| (p0 + i[lane] * (p1 - p0) + j[lane] * (p2 - p0)).to_bits())
}

impl Wave<'_> {
    /// For a chip that interpolates before the shader starts.
    pub fn preload_inputs(&mut self, pixels: &Pixels) -> Result<()> {
        for (input, &source) in self.shader.config.pixel.inputs.iter().zip(pixels.sources) {
            let PixelInput { gpr: Some(gpr), interpolator, .. } = *input else { continue };
            for chan in Chan::ALL {
                let mut values = Lanes::splat(0);
                // With one sample, every location is the pixel's centre.
                pixels.fill(
                    &mut values.bits,
                    #[inline(always)]
                    |primitive, quad, _| {
                        let corners = source.corners(primitive, chan as usize);
                        match interpolator {
                            Some(mode) => {
                                blend(corners, primitive.quad_barycentrics(quad, mode.linear))
                            }
                            None => [corners[0].to_bits(); 4],
                        }
                    },
                );
                self.write(gpr.into(), chan, &values, self.launched)?;
            }
        }
        Ok(())
    }

    fn parameter<'p>(
        &self,
        source: Source,
        env: &Environment<'p>,
    ) -> Result<(Pixels<'p>, InputSource)> {
        let found = match (source, env.pixels) {
            (Source::Param(index), Some(pixels)) => {
                pixels.sources.get(usize::from(index)).map(|&input| (pixels, input))
            }
            _ => None,
        };
        found.ok_or_else(|| {
            self.error("interpolation names an input that the program does not declare")
        })
    }

    pub(super) fn interpolate(
        &self,
        alu: &Alu,
        [i, j]: [&Lanes; 2],
        env: &Environment,
        result: &mut Lanes,
    ) -> Result<()> {
        let (pixels, source) = self.parameter(alu.srcs[1].source, env)?;
        let slot = alu.slot as usize;
        // The other slots only help, and have no result.
        if !matches!(
            (alu.op, slot),
            (AluOp::InterpXy, 0 | 1)
                | (AluOp::InterpZw, 2 | 3)
                | (AluOp::InterpX, 0)
                | (AluOp::InterpZ, 2)
        ) {
            result.taint = Taint::POISON;
            return Ok(());
        }
        pixels.fill(
            &mut result.bits,
            #[inline(always)]
            |primitive, _, quad| {
                let of_quad =
                    |weights: &Lanes| weights.bits.as_chunks::<4>().0[quad].map(f32::from_bits);
                blend(source.corners(primitive, slot), [of_quad(i), of_quad(j)])
            },
        );
        result.taint = i.taint | j.taint;
        Ok(())
    }

    pub(super) fn load_parameter(
        &self,
        alu: &Alu,
        env: &Environment,
        result: &mut Lanes,
    ) -> Result<()> {
        let (pixels, source) = self.parameter(alu.srcs[0].source, env)?;
        pixels.fill(&mut result.bits, |primitive, _, _| {
            let [p0, p1, p2] = source.corners(primitive, alu.srcs[0].chan as usize);
            let value = match alu.op {
                AluOp::InterpLoadP10 => p1 - p0,
                AluOp::InterpLoadP20 => p2 - p0,
                _ => p0,
            };
            [value.to_bits(); 4]
        });
        result.taint = Taint::default();
        Ok(())
    }
}
