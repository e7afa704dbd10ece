//! Texture instructions, above all those that go through a sampler.
//!
//! A fetch takes one vec4: the coordinates, the layer or cube face in z, and the level, bias or
//! depth reference in w. A reference moves to z when w is taken; when z is taken too, the level is
//! given as gradients instead.

use nir::{BaseType, Dim, TexOp as Nir, TexSrc};
use r600_isa::{AluOp, IndexMode, Tex, TexOp};

use super::Selector;
use super::emit::{Emitter, Selected, Vector, results, vector};
use super::texels::{FROM_W, IN_ORDER, Image};
use crate::ir::{Op, Src, XYZW};

impl Emitter {
    /// Projects a direction onto its cube face: s and t from 1 to 2, and the face plus 8 times the
    /// layer.
    fn cube_coordinates(&mut self, direction: Vector, layer: Option<Src>) -> Vector {
        let dsts = self.channel_results(XYZW);
        self.emit(Op::Cube, &dsts, &direction[..3]);
        let [t, s, major, mut face] = results(dsts);
        let scale = self.alu(AluOp::RecipIeee, &[major.absolute()]);
        let [s, t] =
            [s, t].map(|axis| self.alu(AluOp::MuladdIeee, &[axis, scale, Src::float(1.5)]));
        if let Some(layer) = layer {
            let layer = self.alu(AluOp::MaxDx10, &[layer, Src::ZERO]);
            face = self.alu(AluOp::MuladdIeee, &[layer, Src::float(8.0), face]);
        }
        vector([s, t, face])
    }

    /// Moves s and t back by half a texel.
    ///
    /// Integers can't be filtered, so the hardware looks them up as for nearest filtering, even in
    /// a gather. That starts at the texel under the point, where linear filtering starts at the one
    /// half a texel before.
    fn correct_integer_gather(&mut self, image: Image, operand: &mut Vector) -> Selected {
        let back = Src::float(-0.5);
        if image.dim == Dim::Rect {
            for coordinate in &mut operand[..2] {
                *coordinate = self.alu(AluOp::Add, &[*coordinate, back]);
            }
            return Ok(());
        }
        let size = self.query(image, TexOp::GetTextureResinfo, Src::ZERO, 0b11, IN_ORDER)?;
        for (coordinate, texels) in operand[..2].iter_mut().zip(size) {
            let texels = self.alu(AluOp::IntToFlt, &[texels]);
            let texel = self.alu(AluOp::RecipIeee, &[texels]);
            *coordinate = self.alu(AluOp::MuladdIeee, &[texel, back, *coordinate]);
        }
        Ok(())
    }

    /// Gradients that select the level of detail `lod`.
    fn gradients_for(&mut self, image: Image, lod: Src) -> Selected<[Vector; 2]> {
        let size = self.query(image, TexOp::GetTextureResinfo, Src::ZERO, 0b1, IN_ORDER)?;
        let width = self.alu(AluOp::IntToFlt, &[size[0]]);
        let texel = self.alu(AluOp::RecipIeee, &[width]);
        let texels = self.alu(AluOp::ExpIeee, &[lod]);
        let step = self.alu(AluOp::MulIeee, &[texels, texel]);
        Ok([[step, Src::ZERO, Src::ZERO, Src::UNUSED]; 2])
    }
}

impl Selector<'_> {
    fn tex_src(&self, tex: &nir::Tex, value: nir::Value, role: TexSrc) -> Option<Vector> {
        tex.src(&self.function[value], role).map(|src| self.vector(src))
    }

    pub(super) fn texture(&mut self, tex: &nir::Tex, value: nir::Value) -> Selected<Vector> {
        if tex.sparse {
            return self.out.lacks("sparse textures");
        }
        if tex.has(TexSrc::MinLod) && !matches!(tex.op, Nir::Tex | Nir::Txb) {
            return self
                .out
                .lacks("a clamp on the level of detail together with explicit gradients");
        }
        let Some(element) = tex.src(&self.function[value], TexSrc::TextureIndex) else {
            return Err(self
                .out
                .internal_error("a texture reached the R600 back end without a binding"));
        };
        let chosen = self.choose_descriptor(
            tex.texture,
            element,
            tex.texture_non_uniform,
            IndexMode::Index0,
        )?;
        let image = Image { chosen, dim: tex.dim, arrayed: tex.arrayed };
        let mask = self.needed(value);
        let lod = self.tex_src(tex, value, TexSrc::Lod);
        let sample = self.tex_src(tex, value, TexSrc::MsIndex);
        let level = lod.or(sample).map_or(Src::ZERO, |[level, ..]| level);
        match tex.op {
            Nir::Txs => self.out.image_size(image, level, mask),
            Nir::QueryLevels => {
                self.out.query(image, TexOp::GetTextureResinfo, Src::ZERO, 1, FROM_W)
            }
            Nir::TextureSamples => {
                self.out.query(image, TexOp::GetNumberOfSamples, Src::ZERO, 1, FROM_W)
            }
            Nir::Txf | Nir::TxfMs => {
                let coord = self.tex_src(tex, value, TexSrc::Coord).unwrap_or_default();
                self.out.load_texel(image, coord, level, mask)
            }
            _ => {
                let fetch = self.with_sampler(tex, value, image, element)?;
                self.filter(tex, value, image, fetch)
            }
        }
    }

    fn with_sampler(
        &mut self,
        tex: &nir::Tex,
        value: nir::Value,
        image: Image,
        texture_element: nir::Src,
    ) -> Selected<Tex> {
        let element =
            tex.src(&self.function[value], TexSrc::SamplerIndex).unwrap_or(texture_element);
        // A combined image and sampler needs only one index register.
        let register = if (tex.sampler, element) == (tex.texture, texture_element) {
            IndexMode::Index0
        } else {
            IndexMode::Index1
        };
        let chosen =
            self.choose_descriptor(tex.sampler, element, tex.sampler_non_uniform, register)?;
        Ok(Tex {
            sampler: self.out.sampler_id(chosen)?,
            sampler_index: chosen.index,
            ..self.out.texture_fetch(image)?
        })
    }

    fn float_coordinates(&mut self, tex: &nir::Tex, value: nir::Value) -> Vector {
        let coord = self.tex_src(tex, value, TexSrc::Coord).unwrap_or_default();
        let count = usize::from(tex.dim.coordinates());
        let layer = (tex.arrayed && coord[count].is_used())
            .then(|| self.out.alu(AluOp::Rndne, &[coord[count]]));
        if tex.dim == Dim::Cube {
            return self.out.cube_coordinates(coord, layer);
        }
        let mut operand = vector(coord.into_iter().take(count));
        operand[2] = layer.unwrap_or(operand[2]);
        operand
    }

    /// Puts small constant offsets in the instruction, and gives back any others.
    fn place_offsets(
        &self,
        tex: &nir::Tex,
        value: nir::Value,
        fetch: &mut Tex,
    ) -> Selected<Option<Vector>> {
        let Some(offsets) = self.tex_src(tex, value, TexSrc::Offset) else { return Ok(None) };
        let small = |src: Src| {
            src.or_zero().constant().map(|bits| bits as i32).filter(|it| (-8..8).contains(it))
        };
        match [0, 1, 2].map(|axis| small(offsets[axis])) {
            // The field counts half texels.
            [Some(x), Some(y), Some(z)] => fetch.offsets = [x, y, z].map(|texels| 2 * texels as i8),
            _ if tex.op == Nir::Tg4 => return Ok(Some(offsets.map(Src::or_zero))),
            _ => return self.out.lacks("texel offsets that are not constants from -8 to 7"),
        }
        Ok(None)
    }

    /// Everything that goes through a sampler.
    fn filter(
        &mut self,
        tex: &nir::Tex,
        value: nir::Value,
        image: Image,
        mut fetch: Tex,
    ) -> Selected<Vector> {
        let mut operand = self.float_coordinates(tex, value);
        let scalar = |role: TexSrc| self.tex_src(tex, value, role).map(|src| src[0]);
        let reference = scalar(TexSrc::Comparator);
        let mut level = scalar(TexSrc::Lod).or(scalar(TexSrc::Bias));
        // The operands after the first: offsets or gradients.
        let mut extras = Vec::from_iter(self.place_offsets(tex, value, &mut fetch)?);
        extras.extend(
            [TexSrc::Ddx, TexSrc::Ddy]
                .into_iter()
                .filter_map(|role| self.tex_src(tex, value, role)),
        );
        let mut op = tex.op;
        let mut order = IN_ORDER;
        // The hardware has no clamp, so the shader works out the level itself.
        if let Some(floor) = self.tex_src(tex, value, TexSrc::MinLod) {
            let wanted = self.biased_level(fetch, operand, level)?;
            op = Nir::Txl;
            level = Some(self.out.alu(AluOp::MaxDx10, &[wanted, floor[0]]));
        }
        // The opcode without a depth comparison, and with one.
        let mut ops = match op {
            Nir::Lod => return self.level_of_detail(fetch, operand, self.needed(value)),
            Nir::Txl if level == Some(Src::ZERO) => {
                level = None;
                [TexOp::SampleLz, TexOp::SampleCLz]
            }
            Nir::Txl => [TexOp::SampleL, TexOp::SampleCL],
            Nir::Txb => [TexOp::SampleLb, TexOp::SampleCLb],
            Nir::Txd => [TexOp::SampleG, TexOp::SampleCG],
            Nir::Tg4 => {
                if tex.dest_type != BaseType::Float {
                    self.out.correct_integer_gather(image, &mut operand)?;
                }
                fetch.modifier = tex.component;
                order = self.out.chip().gather_order;
                level = None;
                if extras.is_empty() {
                    [TexOp::Gather4, TexOp::Gather4C]
                } else {
                    [TexOp::Gather4O, TexOp::Gather4CO]
                }
            }
            _ => [TexOp::Sample, TexOp::SampleC],
        };
        match (reference, level) {
            (Some(reference), Some(level)) if operand[2] == Src::UNUSED => {
                operand[2] = reference;
                operand[3] = level;
            }
            // No component is left for the level, so it goes as gradients.
            (Some(reference), Some(mut level)) => {
                if op == Nir::Txb {
                    level = self.biased_level(fetch, operand, Some(level))?;
                }
                extras.extend(self.out.gradients_for(image, level)?);
                ops = [TexOp::SampleCG; 2];
                operand[3] = reference;
            }
            _ => operand[3] = reference.or(level).unwrap_or_default(),
        }
        extras.insert(0, operand);
        let [plain, comparing] = ops;
        fetch.op = if reference.is_some() { comparing } else { plain };
        self.out.sample(fetch, &extras, self.needed(value), order)
    }

    /// The level of detail that sampling with this bias would ask for.
    fn biased_level(&mut self, fetch: Tex, operand: Vector, bias: Option<Src>) -> Selected<Src> {
        let level = self.level_of_detail(fetch, operand, 0b10)?[1];
        Ok(bias.map_or(level, |bias| self.out.alu(AluOp::Add, &[level, bias])))
    }

    /// As NIR has it: clamped in x and unclamped in y.
    fn level_of_detail(&mut self, fetch: Tex, operand: Vector, mask: u8) -> Selected<Vector> {
        self.out.sample(Tex { op: TexOp::GetLod, ..fetch }, &[operand], mask, [1, 0, 2, 3])
    }
}
