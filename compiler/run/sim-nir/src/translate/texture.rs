//! Texture and image instructions. Their steps work in 32 bits, and all texels are resident.

use nir::{
    AluOp, BaseType, Dim, Indices, Instr, Interpolation, Intrinsic, Shape, Src, Tex, TexOp, TexSrc,
};
use sim::Result;

use super::Translator;
use super::intrinsic::named;
use crate::bytecode::*;

/// The fragment mask of an image that is not compressed, as none is here.
const EACH_SAMPLE_ITS_OWN: u32 = 0x7654_3210;

impl Translator<'_> {
    pub(super) fn texture(&mut self, tex: Tex, instr: &Instr) -> Result<Vec<Scalar>> {
        let descriptor = |deref, index, binding| match tex.src(instr, deref) {
            Some(deref) => self.pointer(deref).map(|pointer| pointer.descriptor()),
            None => {
                let element = tex.src(instr, index).map_or(ZERO, |src| self.word(src));
                Ok(DescriptorRef { binding, element })
            }
        };
        let mut step = TextureStep {
            tex,
            has_derivative_group: self.shader.info.derivative_group.is_some(),
            texture: descriptor(TexSrc::TextureDeref, TexSrc::TextureIndex, tex.texture)?,
            sampler: descriptor(TexSrc::SamplerDeref, TexSrc::SamplerIndex, tex.sampler)?,
            srcs: Default::default(),
            dst: [(); 4].map(|()| self.register()),
        };
        let takes_integers = matches!(tex.op, TexOp::Txf | TexOp::TxfMs | TexOp::Txs);
        for (role, &src) in tex.roles().zip(&instr.srcs) {
            // The roles before the coordinates name the texture and the sampler.
            if role >= TexSrc::Coord {
                let is_integer = takes_integers || role == TexSrc::Offset;
                let base = if is_integer { BaseType::Int } else { BaseType::Float };
                step.srcs[role as usize] = self.widened(src, base);
            }
        }
        if tex.has(TexSrc::Projector) {
            let divisor = step.srcs[TexSrc::Projector as usize][0];
            let divided = [(TexSrc::Coord, tex.dim.coordinates().into()), (TexSrc::Comparator, 1)];
            for (role, count) in divided {
                for register in &mut step.srcs[role as usize][..count] {
                    *register = self.alu(AluOp::Fdiv, &[*register, divisor]);
                }
            }
        }
        let dst = step.dst;
        self.emit(Step::Texture(Box::new(step)));
        Ok(self.texel_result(dst, tex.dest_type, instr.shape, tex.sparse))
    }

    /// The components of a source of 16 or 32 bits, as 32.
    fn widened(&mut self, src: Src, base: BaseType) -> [Reg; 4] {
        let op = match base {
            BaseType::Float => AluOp::F2f32,
            BaseType::Int => AluOp::I2i32,
            _ => AluOp::U2u32,
        };
        let bits = self.function.bits(src);
        self.words(src).map(|word| {
            if bits == 16 { self.sized_alu(op, bits, &[word.into()]).low } else { word }
        })
    }

    /// The channels in the instruction's size, then the residency code, where 0 means resident.
    fn texel_result(
        &mut self,
        words: [Reg; 4],
        base: BaseType,
        shape: Shape,
        sparse: bool,
    ) -> Vec<Scalar> {
        let narrow = if base == BaseType::Float { AluOp::F2f16 } else { AluOp::U2u16 };
        let channels = words.into_iter().take(usize::from(shape.components - u8::from(sparse)));
        let channels =
            channels.map(|word| if shape.bits == 16 { self.alu(narrow, &[word]) } else { word });
        channels.chain([ZERO]).map(Scalar::from).collect()
    }

    pub(super) fn image(
        &mut self,
        intrinsic: Intrinsic,
        indices: &Indices,
        instr: &Instr,
    ) -> Result<Vec<Scalar>> {
        use Intrinsic::*;
        if matches!(intrinsic, ImageFragmentMask | ImageDerefFragmentMask) {
            return Ok(vec![self.constant(EACH_SAMPLE_ITS_OWN).into()]);
        }
        let image = match named(instr, "deref") {
            Some(deref) => self.pointer(deref)?.descriptor(),
            None => {
                DescriptorRef { binding: indices.binding_ref(), element: self.word(instr.srcs[0]) }
            }
        };
        let coord = self.image_coord(indices, instr);
        let dst = [(); 4].map(|()| self.register());
        let access = match intrinsic {
            ImageSize | ImageDerefSize => ImageAccess::Size(dst),
            ImageSamples | ImageDerefSamples => ImageAccess::Samples(dst[0]),
            _ if named(instr, "data").is_some() => ImageAccess::Atomic(self.atomic(indices, instr)),
            _ => match named(instr, "value") {
                Some(value) => ImageAccess::Store(self.widened(value, indices.ty)),
                None => ImageAccess::Load(dst),
            },
        };
        let old_value = match &access {
            ImageAccess::Atomic(atomic) => Some(atomic.dst),
            _ => None,
        };
        let has_levels = !matches!(indices.dim, Dim::Ms | Dim::SubpassMs);
        let level = named(instr, "sample").filter(|_| has_levels);
        let level = level.map_or(ZERO, |src| self.word(src));
        self.emit(Step::Image(Box::new(ImageStep { image, coord, level, access })));
        if let Some(old_value) = old_value {
            return Ok(vec![old_value]);
        }
        let sparse = matches!(intrinsic, ImageSparseLoad | ImageDerefSparseLoad);
        Ok(self.texel_result(dst, indices.ty, instr.shape, sparse))
    }

    /// The coordinates on a cube's face from its centre, twice the major axis, and the face.
    pub(super) fn cube_face(&mut self, direction: Src) -> [Reg; 4] {
        let [x, y, z, _] = self.words(direction);
        let [size_x, size_y, size_z] = [x, y, z].map(|axis| self.alu(AluOp::Fabs, &[axis]));
        let [minus_x, minus_y, minus_z] = [x, y, z].map(|axis| self.alu(AluOp::Fneg, &[axis]));
        // For each major axis: s and t on its positive face, and then on its negative one.
        let faces = [
            (x, [minus_z, minus_y], [z, minus_y]),
            (y, [x, z], [x, minus_z]),
            (z, [x, minus_y], [minus_x, minus_y]),
        ];
        let mut candidates = Vec::new();
        for (axis, (major, positive, negative)) in (0u8..).zip(faces) {
            let is_negative = self.alu(AluOp::Flt, &[major, ZERO]);
            let [first, second] =
                [2 * axis, 2 * axis + 1].map(|face| self.constant(f32::from(face).to_bits()));
            let twice = self.alu(AluOp::Fadd, &[major, major]);
            let mut pick = |yes, no| self.alu(AluOp::Bcsel, &[is_negative, yes, no]);
            let [s, t] = [0, 1].map(|at| pick(negative[at], positive[at]));
            candidates.push([s, t, twice, pick(second, first)]);
        }
        // Of two axes that are equally long, the later is the major one.
        let y_wins = self.alu(AluOp::Fge, &[size_y, size_x]);
        let longer = self.alu(AluOp::Fmax, &[size_x, size_y]);
        let z_wins = self.alu(AluOp::Fge, &[size_z, longer]);
        [0, 1, 2, 3].map(|at| {
            let flat = self.alu(AluOp::Bcsel, &[y_wins, candidates[1][at], candidates[0][at]]);
            self.alu(AluOp::Bcsel, &[z_wins, candidates[2][at], flat])
        })
    }

    fn image_coord(&mut self, indices: &Indices, instr: &Instr) -> [Reg; 3] {
        let [x, y, z, _] =
            named(instr, "coord").map_or([ZERO; 4], |src| self.widened(src, BaseType::Int));
        let layer = |layer| if indices.arrayed { layer } else { ZERO };
        match indices.dim {
            Dim::D1 | Dim::Buffer => [x, ZERO, layer(y)],
            Dim::D3 | Dim::Cube => [x, y, z],
            // Until it is lowered, an input attachment is addressed from the pixel's own place.
            Dim::Subpass | Dim::SubpassMs if named(instr, "deref").is_some() => {
                let position =
                    self.system_value(Intrinsic::LoadFragCoord, Interpolation::default());
                let [x, y] = [(x, position[0]), (y, position[1])].map(|(relative, position)| {
                    let pixel = self.alu(AluOp::F2i32, &[position]);
                    self.alu(AluOp::Iadd, &[pixel, relative])
                });
                [x, y, ZERO]
            }
            _ => [x, y, layer(z)],
        }
    }
}
