//! The depth test, and writing shaded pixels to the framebuffer. There is no blending and no
//! stencil.

use std::ops::Range;

use shader_test::Compare;

use crate::fragment::{centre, evaluate};
use crate::{Framebuffer, MAX_COLOR_TARGETS, Primitive, Quad, QuadOutput, Resources, Texel, simd};

const ALL_CHANNELS: u8 = 0xf;

/// The colours of one lane that survived; unwritten channels are zero.
#[derive(Clone, Copy, PartialEq)]
pub struct Pixel {
    written: [u8; MAX_COLOR_TARGETS],
    colors: [Texel; MAX_COLOR_TARGETS],
}

impl QuadOutput {
    /// The lanes that were not discarded, and whose one sample is not masked out.
    #[inline]
    fn survivors(&self) -> u8 {
        let Some(masks) = self.sample_mask else { return self.live };
        self.live & masks.iter().rev().fold(0, |kept, &mask| kept << 1 | mask as u8 & 1)
    }

    pub(super) fn pixel(&self, lane: usize) -> Option<Pixel> {
        let color = |target: usize| masked([0; 4], self.colors[target][lane], self.written[target]);
        (self.survivors() >> lane & 1 != 0)
            .then(|| Pixel { written: self.written, colors: std::array::from_fn(color) })
    }
}

/// The `written` channels of `new`, and the others of `old`.
#[inline(always)]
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

    /// Leaves each quad with the lanes that survive the shader and the late test, and writes those.
    pub fn merge(
        &self,
        primitives: &[Primitive],
        quads: &mut [Quad],
        outputs: &[QuadOutput],
        resources: &mut Resources,
    ) {
        for (quad, output) in quads.iter_mut().zip(outputs) {
            quad.coverage &= output.survivors();
            if !self.early_tests && self.depth_test.is_some() {
                let primitive = &primitives[quad.primitive as usize];
                quad.coverage = self.test_depth(primitive, quad, output.depth, resources);
            }
        }
        for (index, target) in self.framebuffer.colors.iter().enumerate().take(MAX_COLOR_TARGETS) {
            let texture = &mut resources.textures[target.texture];
            let format = texture.format;
            let level = &mut texture.levels[target.level];
            let [width, height, layers] = level.size;
            simd::vectorised(
                #[inline(always)]
                || {
                    for (quad, output) in quads.iter().zip(outputs) {
                        let layer =
                            target.layer.unwrap_or(primitives[quad.primitive as usize].layer);
                        let first = (layer.min(layers - 1) * height + quad.y) * width + quad.x;
                        let colors = format.round_quad(output.colors[index]);
                        for (lane, step) in [0, 1, width, width + 1].into_iter().enumerate() {
                            if quad.coverage >> lane & 1 != 0 {
                                let texel = &mut level.texels[(first + step) as usize];
                                *texel = masked(*texel, colors[lane], output.written[index]);
                            }
                        }
                    }
                },
            );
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
