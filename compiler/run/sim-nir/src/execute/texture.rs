//! Texture and image steps: gathers each lane's operands for `sim`'s samplers.

use nir::{Dim, TexOp, TexSrc};
use sim::mask::{lanes, whole_quads};
use sim::{Lookup, Sampler, Texel, Texture, cube_face, cube_gradient};

use super::{MAX_LANES, Machine, Register, Wave};
use crate::tape::{ImageAccess, ImageStep, Reg, TextureStep};

/// A coordinate's last place is worth more in a texel, since it is multiplied by the texture's size.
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

    fn gradients(&self) -> [[f32; 3]; 2] {
        if self.step.tex.op == TexOp::Txd {
            return [self.vector(TexSrc::Ddx), self.vector(TexSrc::Ddy)];
        }
        let coord =
            |corner| Operands { lane: self.lane & !3 | corner, ..*self }.vector(TexSrc::Coord);
        let origin = coord(0);
        let change =
            |other: [f32; 3]| [other[0] - origin[0], other[1] - origin[1], other[2] - origin[2]];
        [change(coord(1)), change(coord(2))]
    }

    fn lod(&self, texture: &Texture, has_quads: bool) -> f32 {
        let (op, dim) = (self.step.tex.op, self.step.tex.dim);
        let lod = if op == TexOp::Txd || (op != TexOp::Txl && has_quads) {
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
        (lod + self.float(TexSrc::Bias).unwrap_or(0.0))
            .max(self.float(TexSrc::MinLod).unwrap_or(f32::NEG_INFINITY))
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
            let (face, on_face) = cube_face(coord);
            (layer, coord) =
                (6 * layer.min(texture.api_size(0)[2] as i32 - 1).max(0) + face as i32, on_face);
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

    fn gather(&self, texture: &Texture, sampler: &Sampler) -> Texel {
        let (lookup, channel) = (self.lookup(texture), usize::from(self.step.tex.component));
        let Some(offsets) = self.step.tex.tg4_offsets else {
            return texture.gather(sampler, &lookup, channel);
        };
        offsets.map(|[x, y]| {
            texture.gather(sampler, &Lookup { offset: [x.into(), y.into(), 0], ..lookup }, channel)
                [3]
        })
    }

    fn fetch(&self, texture: &Texture) -> Texel {
        let (coord, offset) = (self.words(TexSrc::Coord), self.offset());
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
            TexOp::Tg4 => self.gather(texture, sampler),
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
        let mut channels = [Register { values: [0; MAX_LANES], poison }; 4];
        for lane in lanes(self.wave.readable()) {
            channels
                .iter_mut()
                .zip(texel(self, lane))
                .for_each(|(channel, bits)| channel.values[lane] = bits);
        }
        dst.iter().zip(channels).for_each(|(&dst, channel)| self.wave[dst] = channel);
    }

    pub(super) fn texture(&mut self, step: &TextureStep) {
        let poison = self.wave.poison_of(step.srcs.as_flattened())
            | self.wave.poison_of(&[step.texture.1, step.sampler.1]);
        let resources = &self.env.context.resources;
        let find = |machine: &Self, lane| {
            (
                machine.descriptor(step.texture, lane).texture,
                machine.descriptor(step.sampler, lane).sampler,
            )
        };
        let fixed = (step.texture.1 == crate::tape::ZERO && step.sampler.1 == step.texture.1)
            .then(|| find(self, 0));
        let has_mipmaps =
            |(texture, _): (usize, usize)| resources.textures[texture].levels.len() > 1;
        let needs_quad = step.tex.op.has_implicit_derivatives() && fixed.is_none_or(has_mipmaps);
        let poison =
            poison | if needs_quad && !self.env.quads.is_empty() { self.broken_quads() } else { 0 };
        self.write_texels(&step.dst, poison, |machine, lane| {
            let (texture, sampler) = fixed.unwrap_or_else(|| find(machine, lane));
            let resources = &machine.env.context.resources;
            let operands = Operands { wave: machine.wave, step, lane };
            operands.result(
                &resources.textures[texture],
                &resources.samplers[sampler],
                !machine.env.quads.is_empty(),
            )
        });
        if let Some(doubt) =
            self.doubt().filter(|_| self.tape.is_left_to_hardware[self.wave.next - 1])
        {
            for channel in step.dst {
                for bits in &mut self.wave[channel].values {
                    *bits = doubt.nudge(f32::from_bits(*bits), LOOKUP_ERROR_SCALE, 32).to_bits();
                }
            }
        }
    }

    /// The quads that have taken different branches, where derivatives are undefined.
    fn broken_quads(&mut self) -> u64 {
        let broken = whole_quads(!self.wave.readable());
        if broken & self.wave.exec & self.wave.live != 0 {
            self.warn("this lookup has no defined mipmap level where a neighbouring pixel has branched away or been discarded");
        }
        broken
    }

    pub(super) fn image(&mut self, step: &ImageStep) {
        let poison = self.wave.poison_of(&step.coord) | self.wave[step.image.1].poison;
        let at = |wave: &Wave, lane: usize| step.coord.map(|axis| wave[axis].values[lane] as i32);
        let read = |machine: &Self, lane: usize| {
            let image = &machine.env.context.resources.textures
                [machine.descriptor(step.image, lane).texture];
            match step.access {
                ImageAccess::Size(_) => padded(image.api_size(0)),
                ImageAccess::Samples(_) => [image.samples; 4],
                _ => image.fetch(at(machine.wave, lane), 0),
            }
        };
        let writers = lanes(self.wave.exec & self.wave.live & !poison);
        match &step.access {
            ImageAccess::Load(dst) | ImageAccess::Size(dst) => self.write_texels(dst, poison, read),
            ImageAccess::Samples(dst) => self.write_texels(&[*dst], poison, read),
            ImageAccess::Store(value) => {
                self.check_defined(
                    poison | self.wave.poison_of(value),
                    "an undefined value decides this image store",
                );
                for lane in writers {
                    let (image, wave) = (self.descriptor(step.image, lane).texture, &*self.wave);
                    let [x, y, _] = at(wave, lane);
                    self.env.context.note_store(image, [x as u32, y as u32], lane);
                    let texel = value.map(|channel| wave[channel].values[lane]);
                    self.env.context.resources.textures[image].store(at(wave, lane), texel);
                }
            }
            ImageAccess::Atomic(atomic) => {
                self.check_defined(
                    poison | self.wave.wide_poison(atomic.data),
                    "an undefined value decides this atomic",
                );
                let mut olds = [0; MAX_LANES];
                for lane in writers {
                    let (image, wave) = (self.descriptor(step.image, lane).texture, &*self.wave);
                    let [x, y, _] = at(wave, lane);
                    self.env.context.note_store(image, [x as u32, y as u32], lane);
                    let update = |old: u32| atomic.apply(wave, lane, old.into()) as u32;
                    olds[lane] = self.env.context.resources.textures[image]
                        .atomic(at(wave, lane), update)
                        .into();
                }
                self.wave.set_wide(atomic.dst, &olds, poison | self.order_poison());
            }
        }
    }
}
