//! Texture and image instructions. Their steps work in 32 bits, and all texels are resident.

use nir::{
    AluOp, BaseType, Dim, Indices, Instr, Interpolation, Intrinsic, Shape, Src, Tex, TexOp, TexSrc,
};
use sim::Result;

use super::Translator;
use super::intrinsic::named;
use crate::bytecode::*;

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
        self.emit(Step::Image(Box::new(ImageStep { image, coord, access })));
        if let Some(old_value) = old_value {
            return Ok(vec![old_value]);
        }
        let sparse = matches!(intrinsic, ImageSparseLoad | ImageDerefSparseLoad);
        Ok(self.texel_result(dst, indices.ty, instr.shape, sparse))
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
