//! The depth test, and writing shaded pixels to the framebuffer. There is no blending and no
//! stencil.

use std::ops::Range;

use shader_test::Compare;

use crate::fragment::{centre, evaluate};
use crate::{Framebuffer, MAX_COLOR_TARGETS, Primitive, Quad, QuadOutput, Resources, Texel};

const ALL_CHANNELS: u8 = 0xf;

/// The colours of one lane that survived; unwritten channels are zero.
#[derive(Clone, Copy, PartialEq)]
pub struct Pixel {
    written: [u8; MAX_COLOR_TARGETS],
    colors: [Texel; MAX_COLOR_TARGETS],
}

impl QuadOutput {
    /// It was not discarded, and its one sample is not masked out.
    fn survives(&self, lane: usize) -> bool {
        self.live >> lane & 1 != 0 && self.sample_mask.is_none_or(|masks| masks[lane] & 1 != 0)
    }

    pub(super) fn pixel(&self, lane: usize) -> Option<Pixel> {
        let color = |target: usize| masked([0; 4], self.colors[target][lane], self.written[target]);
        self.survives(lane)
            .then(|| Pixel { written: self.written, colors: std::array::from_fn(color) })
    }
}

/// The `written` channels of `new`, and the others of `old`.
#[inline]
fn masked(old: Texel, new: Texel, written: u8) -> Texel {
    if written == ALL_CHANNELS {
        return new;
    }
    std::array::from_fn(|at| if written >> at & 1 != 0 { new[at] } else { old[at] })
}

/// What hardware calls the output merger.
pub struct Merger<'a> {
    pub framebuffer: &'a Framebuffer,
    pub depth_test: Option<Compare>,
    pub early_tests: bool,
}

impl Merger<'_> {
    /// The lanes that pass the tests which come before the shader.
    #[inline]
    pub fn test_early(&self, primitive: &Primitive, quad: &Quad, resources: &mut Resources) -> u8 {
        if self.early_tests {
            self.test_depth(primitive, quad, None, resources)
        } else {
            quad.coverage
        }
    }

    /// The lanes that pass, whose depth is then stored. `depths` are the shader's, if it wrote any.
    fn test_depth(
        &self,
        primitive: &Primitive,
        quad: &Quad,
        depths: Option<[f32; 4]>,
        resources: &mut Resources,
    ) -> u8 {
        let (Some(compare), Some(buffer)) = (self.depth_test, self.framebuffer.depth) else {
            return quad.coverage;
        };
        let mut passed = 0;
        for lane in quad.lanes() {
            let pixel @ [x, y] = quad.pixel(lane);
            let depth = match depths {
                Some(depths) => depths[lane],
                None => evaluate(&primitive.depth, centre(pixel)) as f32,
            };
            let depth = depth.clamp(0.0, 1.0);
            let stored = &mut buffer.row_mut(resources, y, primitive.layer)[x as usize][0];
            if compare.holds(depth, f32::from_bits(*stored)) {
                *stored = depth.to_bits();
                passed |= 1 << lane;
            }
        }
        passed
    }

    pub fn merge_quad(
        &self,
        primitive: &Primitive,
        quad: &Quad,
        output: &QuadOutput,
        resources: &mut Resources,
    ) {
        let survivors = quad.lanes().filter(|&lane| output.survives(lane));
        let coverage = survivors.fold(0, |mask, lane| mask | 1 << lane);
        let mut quad = Quad { coverage, ..*quad };
        if !self.early_tests {
            quad.coverage = self.test_depth(primitive, &quad, output.depth, resources);
        }
        let results = output.colors.iter().zip(output.written);
        for (target, (colors, written)) in self.framebuffer.colors.iter().zip(results) {
            let format = target.format(resources);
            for row in 0..2 {
                let covered = quad.coverage >> (2 * row) & 0b11;
                if written == 0 || covered == 0 {
                    continue;
                }
                let texels = target.row_mut(resources, quad.y + row as u32, primitive.layer);
                for column in (0..2).filter(|column| covered >> column & 1 != 0) {
                    let texel = &mut texels[quad.x as usize + column];
                    *texel = masked(*texel, format.round(colors[2 * row + column]), written);
                }
            }
        }
    }

    /// Gives a span one colour. Only for draws with no depth test.
    pub fn fill(
        &self,
        primitive: &Primitive,
        y: u32,
        span: Range<u32>,
        pixel: &Pixel,
        resources: &mut Resources,
    ) {
        let results = pixel.colors.into_iter().zip(pixel.written);
        for (target, (color, written)) in self.framebuffer.colors.iter().zip(results) {
            let color = target.format(resources).round(color);
            let row = target.row_mut(resources, y, primitive.layer);
            let texels = &mut row[span.start as usize..span.end as usize];
            if written == ALL_CHANNELS {
                texels.fill(color);
            } else {
                for texel in texels {
                    *texel = masked(*texel, color, written);
                }
            }
        }
    }
}
