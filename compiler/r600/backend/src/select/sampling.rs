//! The texture instructions that go through a sampler.
//!
//! A fetch takes one vec4: the coordinates, the layer or cube face in z, and the level, bias or
//! depth reference in w. A reference moves to z when w is taken; when z is taken too, the level is
//! given as gradients instead. Gradients and computed offsets are further vec4s after the first.

use nir::{BaseType, Dim, TexOp as Nir};
use r600_isa::{AluOp, Tex, TexOp};

use super::emit::{Emitter, Selected, Vector, results, vector};
use super::texels::{IN_ORDER, Image};
use crate::ir::{Op, Src, XYZW};

/// A NIR texture instruction, with what stands for its sources.
pub struct Lookup<'a> {
    pub tex: &'a nir::Tex,
    pub image: Image,
    pub coord: Vector,
    pub level: Level,
    /// The lowest level of detail that may be used.
    pub min_lod: Option<Src>,
    /// The depth to compare the texels with.
    pub reference: Option<Src>,
    pub offsets: Option<Vector>,
    /// The components of the result that are read.
    pub mask: u8,
}

/// How the level of detail is chosen.
#[derive(Clone, Copy)]
pub enum Level {
    /// From how the coordinates change across the quad.
    Implicit,
    /// The implicit one, plus this.
    Biased(Src),
    Explicit(Src),
    /// Level 0, which has opcodes of its own and so takes no component.
    Zero,
    /// From these changes of the coordinates along x and along y.
    Gradients([Vector; 2]),
}

impl Level {
    fn opcode(self, compares: bool) -> TexOp {
        let (plain, comparing) = match self {
            Level::Implicit => (TexOp::Sample, TexOp::SampleC),
            Level::Biased(_) => (TexOp::SampleLb, TexOp::SampleCLb),
            Level::Explicit(_) => (TexOp::SampleL, TexOp::SampleCL),
            Level::Zero => (TexOp::SampleLz, TexOp::SampleCLz),
            Level::Gradients(_) => (TexOp::SampleG, TexOp::SampleCG),
        };
        if compares { comparing } else { plain }
    }

    /// What it needs to have in w.
    fn component(self) -> Option<Src> {
        match self {
            Level::Biased(src) | Level::Explicit(src) => Some(src),
            _ => None,
        }
    }
}

impl Emitter {
    /// `fetch` names the texture and the sampler, and has no opcode yet.
    pub fn through_sampler(&mut self, lookup: &Lookup, mut fetch: Tex) -> Selected<Vector> {
        let operand = self.float_coordinates(lookup);
        let computed_offsets = self.place_offsets(lookup, &mut fetch)?;
        match lookup.tex.op {
            Nir::Lod => self.level_of_detail(fetch, operand, lookup.mask),
            Nir::Tg4 => self.gather(lookup, fetch, operand, computed_offsets),
            _ => self.filter(lookup, fetch, operand),
        }
    }

    /// The first operand, with w still free.
    fn float_coordinates(&mut self, lookup: &Lookup) -> Vector {
        let Lookup { image, coord, .. } = *lookup;
        let count = usize::from(image.dim.coordinates());
        let has_layer = image.arrayed && coord[count].is_used();
        let layer = has_layer.then(|| self.alu(AluOp::Rndne, &[coord[count]]));
        if image.dim == Dim::Cube {
            return self.cube_coordinates(coord, layer);
        }
        let mut operand = vector(coord.into_iter().take(count));
        operand[2] = layer.unwrap_or(operand[2]);
        operand
    }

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

    /// Puts small constant offsets in the instruction. Only a gather can take any others, and for
    /// that they are given back.
    fn place_offsets(&self, lookup: &Lookup, fetch: &mut Tex) -> Selected<Option<Vector>> {
        let Some(offsets) = lookup.offsets else { return Ok(None) };
        let offsets = offsets.map(Src::or_zero);
        if let [Some(x), Some(y), Some(z), _] = offsets.map(offset_field) {
            fetch.offsets = [x, y, z];
            Ok(None)
        } else if lookup.tex.op == Nir::Tg4 {
            Ok(Some(offsets))
        } else {
            self.lacks("texel offsets that are not constants from -8 to 7")
        }
    }

    /// An ordinary look-up, which blends texels.
    fn filter(&mut self, lookup: &Lookup, fetch: Tex, mut operand: Vector) -> Selected<Vector> {
        let mut level = lookup.level;
        // The hardware has no clamp, so the shader works out the level itself.
        if let Some(min_lod) = lookup.min_lod {
            let wanted = self.level_as_number(level, fetch, operand)?;
            level = Level::Explicit(self.alu(AluOp::MaxDx10, &[wanted, min_lod]));
        }

        match (lookup.reference, level.component()) {
            (None, component) => operand[3] = component.unwrap_or(Src::UNUSED),
            (Some(reference), None) => operand[3] = reference,
            (Some(reference), Some(component)) if operand[2] == Src::UNUSED => {
                operand[2] = reference;
                operand[3] = component;
            }
            // No component is left for the level, so it goes as gradients.
            (Some(reference), Some(_)) => {
                let lod = self.level_as_number(level, fetch, operand)?;
                level = Level::Gradients(self.gradients_for(lookup.image, lod)?);
                operand[3] = reference;
            }
        }

        let mut operands = vec![operand];
        if let Level::Gradients(gradients) = level {
            operands.extend(gradients);
        }
        let op = level.opcode(lookup.reference.is_some());
        self.sample(Tex { op, ..fetch }, &operands, lookup.mask, IN_ORDER)
    }

    /// The level that an explicit, implicit or biased look-up asks for.
    fn level_as_number(&mut self, level: Level, fetch: Tex, operand: Vector) -> Selected<Src> {
        if let Level::Explicit(lod) = level {
            return Ok(lod);
        }
        let [_, unclamped, ..] = self.level_of_detail(fetch, operand, 0b10)?;
        Ok(match level {
            Level::Biased(bias) => self.alu(AluOp::Add, &[unclamped, bias]),
            _ => unclamped,
        })
    }

    /// As NIR has it: clamped in x and unclamped in y. The hardware has them the other way round.
    fn level_of_detail(&mut self, fetch: Tex, operand: Vector, mask: u8) -> Selected<Vector> {
        self.sample(Tex { op: TexOp::GetLod, ..fetch }, &[operand], mask, [1, 0, 2, 3])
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

    /// One component of each of the four texels that filtering would blend.
    fn gather(
        &mut self,
        lookup: &Lookup,
        fetch: Tex,
        mut operand: Vector,
        computed_offsets: Option<Vector>,
    ) -> Selected<Vector> {
        if lookup.tex.has(nir::TexSrc::Lod) || lookup.tex.has(nir::TexSrc::Bias) {
            return self.lacks("gathers with a level of detail or a bias");
        }
        if lookup.tex.dest_type != BaseType::Float {
            self.correct_integer_gather(lookup.image, &mut operand)?;
        }
        operand[3] = lookup.reference.unwrap_or(Src::UNUSED);
        let mut operands = vec![operand];
        operands.extend(computed_offsets);
        let op = match (lookup.reference, computed_offsets) {
            (None, None) => TexOp::Gather4,
            (None, Some(_)) => TexOp::Gather4O,
            (Some(_), None) => TexOp::Gather4C,
            (Some(_), Some(_)) => TexOp::Gather4CO,
        };
        let gather = Tex { op, modifier: lookup.tex.component, ..fetch };
        self.sample(gather, &operands, lookup.mask, self.chip().gather_order)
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
}

/// An offset as the instruction holds it, in half texels, if it is a constant that fits.
fn offset_field(offset: Src) -> Option<i8> {
    let texels = offset.constant()? as i32;
    (-8..8).contains(&texels).then(|| 2 * texels as i8)
}
