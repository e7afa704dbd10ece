//! A pixel shader's inputs: interpolated by its own instructions, or on RV770 before it starts.

use core_pipeline::executable::r600::PixelInput;
use r600_isa::{Alu, AluOp, Chan, Source};
use sim::{Primitive, Quad, Result};

use super::{Environment, Wave};
use crate::lanes::Lanes;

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

    /// The weights of vertices 1 and 2. With one sample, every location is the pixel's centre.
    pub fn weights(&self, lane: usize, linear: bool) -> [f32; 2] {
        let weights = self.primitive(lane).barycentrics(self.pixel(lane), [0.0; 2]);
        if linear { weights.linear } else { weights.perspective }
    }

    /// Makes each lane's value from one component of an input at its primitive's three vertices.
    fn map(
        &self,
        source: InputSource,
        component: usize,
        value: impl Fn(usize, [u32; 3]) -> u32,
    ) -> Lanes {
        let mut values = Lanes::splat(0);
        for (first, quad) in (0..).step_by(4).zip(self.quads) {
            let primitive = &self.primitives[quad.primitive as usize];
            let corners = match source {
                InputSource::Parameter(index) => {
                    primitive.params.map(|params| params[index][component])
                }
                InputSource::PointCoord => {
                    Primitive::POINT_COORD.map(|[s, t]| [s, t, 0.0, 1.0][component].to_bits())
                }
                InputSource::Missing => [0; 3],
            };
            for lane in first..first + 4 {
                values.bits[lane] = value(lane, corners);
            }
        }
        values
    }
}

fn blend(corners: [u32; 3], [i, j]: [f32; 2]) -> u32 {
    let [p0, p1, p2] = corners.map(f32::from_bits);
    (p0 + i * (p1 - p0) + j * (p2 - p0)).to_bits()
}

impl Wave<'_> {
    /// For a chip that interpolates before the shader starts.
    pub fn preload_inputs(&mut self, pixels: &Pixels) -> Result<()> {
        for (input, &source) in self.shader.config.pixel.inputs.iter().zip(pixels.sources) {
            let PixelInput { gpr: Some(gpr), interpolator, .. } = *input else { continue };
            let weights = |linear| {
                (0..4 * pixels.quads.len()).map(|lane| pixels.weights(lane, linear)).collect()
            };
            let weights: Option<Vec<_>> =
                interpolator.map(|interpolator| weights(interpolator.linear));
            for chan in Chan::ALL {
                let value = |lane: usize, corners: [u32; 3]| {
                    weights.as_ref().map_or(corners[0], |all| blend(corners, all[lane]))
                };
                self.write(
                    gpr.into(),
                    chan,
                    &pixels.map(source, chan as usize, value),
                    self.launched,
                )?;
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
        i: &Lanes,
        j: &Lanes,
        env: &Environment,
    ) -> Result<Lanes> {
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
            return Ok(Lanes::POISON);
        }
        let values = pixels
            .map(source, slot, |lane, corners| blend(corners, [i.float(lane), j.float(lane)]));
        Ok(Lanes { taint: i.taint | j.taint, ..values })
    }

    pub(super) fn load_parameter(&self, alu: &Alu, env: &Environment) -> Result<Lanes> {
        let (pixels, source) = self.parameter(alu.srcs[0].source, env)?;
        let change = |from: u32, to: u32| (f32::from_bits(to) - f32::from_bits(from)).to_bits();
        Ok(pixels.map(source, alu.srcs[0].chan as usize, |_, [p0, p1, p2]| match alu.op {
            AluOp::InterpLoadP10 => change(p0, p1),
            AluOp::InterpLoadP20 => change(p0, p2),
            _ => p0,
        }))
    }
}
