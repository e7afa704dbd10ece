//! Texture and image steps: gathers each lane's operands for `sim`'s samplers.

use nir::{Dim, Tex, TexOp, TexSrc};
use sim::mask::{lanes, whole_quads};
use sim::{Lookup, Sampler, Texel, Texture, cube_face, cube_gradient};

use super::{MAX_LANES, Machine, Register, Wave};
use crate::bytecode::{DescriptorRef, ImageAccess, ImageStep, Reg, TextureStep, ZERO};
use crate::evidence::Address;

/// A coordinate's last place is worth more in a texel, since it is multiplied by the texture's
/// size.
const LOOKUP_ERROR_SCALE: f32 = 256.0;

/// One lane's view of a texture step's sources.
struct Operands<'a> {
    wave: &'a Wave,
    step: &'a TextureStep,
    lane: usize,
}

impl Operands<'_> {
    #[inline]
    fn has(&self, role: TexSrc) -> bool {
        self.step.tex.src_mask >> role as u16 & 1 != 0
    }

    #[inline]
    fn words(&self, role: TexSrc) -> [u32; 4] {
        let [x, y, z, w] = self.step.srcs[role as usize];
        let word = |register: Reg| self.wave[register].values[self.lane];
        [word(x), word(y), word(z), word(w)]
    }

    #[inline]
    fn vector(&self, role: TexSrc) -> [f32; 3] {
        let [x, y, z, _] = self.words(role);
        [f32::from_bits(x), f32::from_bits(y), f32::from_bits(z)]
    }

    #[inline]
    fn float(&self, role: TexSrc) -> Option<f32> {
        self.has(role).then(|| self.wave[self.step.srcs[role as usize][0]].float(self.lane))
    }

    fn offset(&self) -> [i32; 3] {
        let [x, y, z, _] =
            if self.has(TexSrc::Offset) { self.words(TexSrc::Offset) } else { [0; 4] };
        [x as i32, y as i32, z as i32]
    }

    /// The layer's bits, or zero.
    fn layer(&self) -> u32 {
        if self.step.tex.arrayed {
            self.words(TexSrc::Coord)[usize::from(self.step.tex.dim.coordinates())]
        } else {
            0
        }
    }

    /// How the coordinates change from one pixel to the next, across and down.
    fn gradients(&self) -> [[f32; 3]; 2] {
        if self.step.tex.op == TexOp::Txd {
            return [self.vector(TexSrc::Ddx), self.vector(TexSrc::Ddy)];
        }
        let first_of_quad = self.lane & !3;
        let coord =
            |corner| Operands { lane: first_of_quad + corner, ..*self }.vector(TexSrc::Coord);
        let origin = coord(0);
        let change =
            |other: [f32; 3]| [other[0] - origin[0], other[1] - origin[1], other[2] - origin[2]];
        [change(coord(1)), change(coord(2))]
    }

    /// The level of detail. Most stages have no quads to take it from.
    fn lod(&self, texture: &Texture, has_quads: bool) -> f32 {
        let Tex { op, dim, .. } = self.step.tex;
        let lod = if op == TexOp::Txd || (self.step.tex.takes_derivatives() && has_quads) {
            let on_face = |change| {
                if dim == Dim::Cube {
                    cube_gradient(self.vector(TexSrc::Coord), change)
                } else {
                    change
                }
            };
            let [ddx, ddy] = self.gradients();
            texture.lod(on_face(ddx), on_face(ddy), dim == Dim::Rect)
        } else {
            self.float(TexSrc::Lod).unwrap_or(0.0)
        };
        let bias = self.float(TexSrc::Bias).unwrap_or(0.0);
        let least = self.float(TexSrc::MinLod).unwrap_or(f32::NEG_INFINITY);
        (lod + bias).max(least)
    }

    fn lookup(&self, texture: &Texture) -> Lookup {
        let dim = self.step.tex.dim;
        let mut layer = if self.step.tex.arrayed {
            libm::rintf(f32::from_bits(self.layer())) as i32
        } else {
            0
        };
        let mut coord = self.vector(TexSrc::Coord);
        if dim == Dim::Cube {
            // A cube is stored as six layers.
            let (face, on_face) = cube_face(coord);
            let cubes = texture.api_size(0)[2] as i32;
            layer = 6 * layer.min(cubes - 1).max(0) + face as i32;
            coord = on_face;
        }
        let reference = self.float(TexSrc::Comparator);
        Lookup {
            coord,
            unnormalized: dim == Dim::Rect,
            layer,
            lod: 0.0,
            offset: self.offset(),
            reference,
        }
    }

    fn gather(&self, texture: &Texture, sampler: &Sampler, has_quads: bool) -> Texel {
        let lookup = Lookup { lod: self.lod(texture, has_quads), ..self.lookup(texture) };
        let channel = usize::from(self.step.tex.component);
        let Some(offsets) = self.step.tex.tg4_offsets else {
            return texture.gather(sampler, &lookup, channel);
        };
        // Each offset gives the texel at the origin of its own footprint, which a gather has last.
        offsets.map(|[x, y]| {
            let moved = Lookup { offset: [x.into(), y.into(), 0], ..lookup };
            texture.gather(sampler, &moved, channel)[3]
        })
    }

    fn fetch(&self, texture: &Texture) -> Texel {
        let coord = self.words(TexSrc::Coord);
        let offset = self.offset();
        let mut at = [0, 0, self.layer() as i32];
        for axis in 0..usize::from(self.step.tex.dim.coordinates()) {
            at[axis] = (coord[axis] as i32).wrapping_add(offset[axis]);
        }
        texture.fetch(at, self.words(TexSrc::Lod)[0])
    }

    fn result(&self, texture: &Texture, sampler: &Sampler, has_quads: bool) -> Texel {
        match self.step.tex.op {
            TexOp::Tex | TexOp::Txb | TexOp::Txl | TexOp::Txd => {
                let lod_matters = sampler.mip.is_some() || sampler.min != sampler.mag;
                let lod = if lod_matters { self.lod(texture, has_quads) } else { 0.0 };
                texture.sample(sampler, &Lookup { lod, ..self.lookup(texture) })
            }
            TexOp::Txf | TexOp::TxfMs => self.fetch(texture),
            TexOp::Tg4 => self.gather(texture, sampler, has_quads),
            TexOp::Txs => padded(texture.api_size(self.words(TexSrc::Lod)[0])),
            TexOp::Lod => {
                let [level, lod] = texture.query_lod(sampler, self.lod(texture, has_quads));
                [level.to_bits(), lod.to_bits(), 0, 0]
            }
            TexOp::QueryLevels => [texture.visible_levels().len() as u32; 4],
            TexOp::TextureSamples => [texture.samples; 4],
        }
    }
}

fn padded([x, y, z]: [u32; 3]) -> Texel {
    [x, y, z, 0]
}

impl Machine<'_, '_> {
    /// Writes `texel` of each lane that others may read to `dst`.
    fn write_texels(&mut self, dst: &[Reg], poison: u64, texel: impl Fn(&Self, usize) -> Texel) {
        let mut channels = [Register::zeros(poison); 4];
        for lane in lanes(self.wave.readable()) {
            for (channel, bits) in channels.iter_mut().zip(texel(self, lane)) {
                channel.values[lane] = bits;
            }
        }
        for (&dst, channel) in dst.iter().zip(&channels) {
            self.wave[dst] = *channel;
        }
    }

    #[inline]
    fn texture_and_sampler(&self, step: &TextureStep, lane: usize) -> (usize, usize) {
        (self.descriptor(step.texture, lane).texture, self.descriptor(step.sampler, lane).sampler)
    }

    pub(super) fn texture(&mut self, step: &TextureStep) {
        let elements = [step.texture.element, step.sampler.element];
        let mut poison = self.wave.poison_of(step.srcs.as_flattened());
        poison |= self.wave.poison_of(&elements);
        // Mostly nothing is indexed, and one look at the descriptors serves all lanes.
        let for_all = (elements == [ZERO; 2]).then(|| self.texture_and_sampler(step, 0));

        let textures = &self.env.context.resources.textures;
        let may_have_mipmaps =
            for_all.is_none_or(|(texture, _)| textures[texture].levels.len() > 1);
        let has_quads = !self.env.quads.is_empty() || step.has_derivative_group;
        if step.tex.takes_derivatives() && may_have_mipmaps && has_quads {
            poison |= self.broken_quads();
        }

        self.write_texels(&step.dst, poison, |machine, lane| {
            let (texture, sampler) =
                for_all.unwrap_or_else(|| machine.texture_and_sampler(step, lane));
            let resources = &machine.env.context.resources;
            let operands = Operands { wave: machine.wave, step, lane };
            operands.result(&resources.textures[texture], &resources.samplers[sampler], has_quads)
        });
        if self.code.is_left_to_hardware[self.wave.next - 1]
            && let Some(perturbation) = self.perturbation()
        {
            for channel in step.dst {
                for bits in &mut self.wave[channel].values {
                    let value = f32::from_bits(*bits);
                    *bits = perturbation.nudge(value, LOOKUP_ERROR_SCALE, 32).to_bits();
                }
            }
        }
    }

    /// The quads that have taken different branches, where derivatives are undefined.
    fn broken_quads(&mut self) -> u64 {
        let broken = whole_quads(!self.wave.readable());
        if broken & self.wave.exec & self.wave.live != 0 {
            self.warn(
                "this lookup has no defined mipmap level where a neighbouring pixel has branched \
                 away or been discarded",
            );
        }
        broken
    }

    fn bound_image(&self, image: DescriptorRef, lane: usize) -> &Texture {
        &self.env.context.resources.textures[self.descriptor(image, lane).texture]
    }

    fn image_coord(&self, step: &ImageStep, lane: usize) -> [i32; 3] {
        step.coord.map(|axis| self.wave[axis].values[lane] as i32)
    }

    /// The texture that a lane is about to write, and where.
    fn begin_image_store(&mut self, step: &ImageStep, lane: usize) -> (usize, [i32; 3]) {
        let image = self.descriptor(step.image, lane).texture;
        let at @ [x, y, _] = self.image_coord(step, lane);
        self.env.context.note_store(image, [x as u32, y as u32], lane);
        if self.wave[step.level].values[lane] == 0 {
            self.witness(Address::Texel { texture: image, at }, lane);
        }
        (image, at)
    }

    pub(super) fn image(&mut self, step: &ImageStep) {
        let poison = self.wave.poison_of(&step.coord)
            | self.wave.poison_of(&[step.image.element, step.level]);
        let writers = lanes(self.wave.exec & self.wave.live & !poison);
        match &step.access {
            ImageAccess::Load(dst) => self.write_texels(dst, poison, |machine, lane| {
                let level = machine.wave[step.level].values[lane];
                machine.bound_image(step.image, lane).fetch(machine.image_coord(step, lane), level)
            }),
            ImageAccess::Size(dst) => self.write_texels(dst, poison, |machine, lane| {
                padded(machine.bound_image(step.image, lane).api_size(0))
            }),
            ImageAccess::Samples(dst) => self.write_texels(&[*dst], poison, |machine, lane| {
                [machine.bound_image(step.image, lane).samples; 4]
            }),
            ImageAccess::Store(value) => {
                let undefined = poison | self.wave.poison_of(value);
                self.check_defined(undefined, "an undefined value decides this image store");
                for lane in writers {
                    let (image, at) = self.begin_image_store(step, lane);
                    let texel = value.map(|channel| self.wave[channel].values[lane]);
                    let level = self.wave[step.level].values[lane];
                    self.env.context.resources.textures[image].store(at, level, texel);
                }
            }
            ImageAccess::Atomic(atomic) => {
                let undefined = poison | self.wave.wide_poison(atomic.data);
                self.check_defined(undefined, "an undefined value decides this atomic");
                let mut olds = [0; MAX_LANES];
                for lane in writers {
                    let (image, at) = self.begin_image_store(step, lane);
                    let update = |old| atomic.apply(self.wave, lane, old);
                    let texture = &mut self.env.context.resources.textures[image];
                    olds[lane] = texture.atomic(at, atomic.bits == 64, update);
                }
                self.wave.set_wide(atomic.dst, &olds, poison | self.order_poison());
            }
        }
    }
}
