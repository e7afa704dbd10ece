//! Sampling, fetching, reading, writing and querying images.

use std::rc::Rc;

use core_source::Diagnostic;
use nir::{
    Access, BaseType, Dim, ImageType, ImageUse, Indices, Intrinsic, Shape, Src, Tex, TexOp, TexSrc,
    Type,
};
use rspirv::spirv::{Decoration, ImageOperands, Op};

use super::Translator;
use super::annotations::{Mask, TEXEL_OPERANDS, TEXTURE_OPERANDS};
use super::value::{Pointer, Val};
use crate::Result;
use crate::module::{Id, Inst};

/// The optional operands that are sources of a texture instruction, in the order that SPIR-V lists them.
const OPERANDS: [(ImageOperands, &[Option<TexSrc>]); 11] = [
    (ImageOperands::BIAS, &[Some(TexSrc::Bias)]),
    (ImageOperands::LOD, &[Some(TexSrc::Lod)]),
    (ImageOperands::GRAD, &[Some(TexSrc::Ddx), Some(TexSrc::Ddy)]),
    (ImageOperands::CONST_OFFSET, &[Some(TexSrc::Offset)]),
    (ImageOperands::OFFSET, &[Some(TexSrc::Offset)]),
    (ImageOperands::CONST_OFFSETS, &[None]),
    (ImageOperands::SAMPLE, &[Some(TexSrc::MsIndex)]),
    (ImageOperands::MIN_LOD, &[Some(TexSrc::MinLod)]),
    (ImageOperands::MAKE_TEXEL_AVAILABLE, &[None]),
    (ImageOperands::MAKE_TEXEL_VISIBLE, &[None]),
    (ImageOperands::OFFSETS, &[None]),
];

#[derive(Default)]
struct Operands {
    srcs: Vec<(TexSrc, Src)>,
    gather_offsets: Option<[[i8; 2]; 4]>,
    access: Access,
}

impl Operands {
    fn get(&self, role: TexSrc) -> Option<Src> {
        self.srcs.iter().find(|src| src.0 == role).map(|src| src.1)
    }
}

/// The sources and indices that start every intrinsic on one texel of a storage image.
pub struct Texel {
    pub srcs: Vec<Src>,
    pub indices: Indices,
}

impl Translator<'_, '_> {
    pub(super) fn image(&mut self, inst: &Inst) -> Result<Option<Val>> {
        // The names of the sampling instructions spell out what each takes.
        let name = inst.grammar.opname;
        Ok(Some(match inst.op {
            Op::SampledImage => {
                let image = self.image_and_sampler(inst.arg(0))?[0].clone();
                Val::Sampled(Rc::new([image, self.pointer(inst.arg(1))?]))
            }
            Op::Image => Val::Pointer(self.image_and_sampler(inst.arg(0))?[0].clone()),
            Op::ImageSparseTexelsResident => {
                let code = self.vector(inst.arg(0))?;
                Val::Vector(self.b.simple(Intrinsic::IsSparseTexelsResident, &[code], Shape::BOOL))
            }
            Op::ImageRead | Op::ImageSparseRead => self.image_read(inst)?,
            Op::ImageQuerySize | Op::ImageQuerySizeLod => self.query(inst, TexOp::Txs)?,
            Op::ImageQueryLevels => self.query(inst, TexOp::QueryLevels)?,
            Op::ImageQuerySamples => self.query(inst, TexOp::TextureSamples)?,
            Op::ImageQueryLod => self.texture(inst, TexOp::Lod)?,
            Op::ImageFetch | Op::ImageSparseFetch => self.texture(inst, TexOp::Txf)?,
            Op::ImageGather
            | Op::ImageDrefGather
            | Op::ImageSparseGather
            | Op::ImageSparseDrefGather => self.texture(inst, TexOp::Tg4)?,
            _ if name.starts_with("Image") && name.ends_with("plicitLod") => {
                self.texture(inst, TexOp::Tex)?
            }
            _ => return Ok(None),
        }))
    }

    /// A combined image is its own sampler.
    pub(super) fn image_and_sampler(&mut self, id: Id) -> Result<Rc<[Pointer; 2]>> {
        match self.value(id)? {
            Val::Sampled(pair) => Ok(pair),
            Val::Pointer(image) => Ok(Rc::new([image.clone(), image])),
            _ => Err(Diagnostic::error(format!("%{id} must be an image"))),
        }
    }

    fn image_deref(&mut self, pointer: &Pointer) -> Result<(Src, ImageType)> {
        match self.typed_deref(pointer)? {
            (deref, Type::Image(image)) => Ok((deref, image)),
            _ => Err(Diagnostic::error("an operand must be an image")),
        }
    }

    /// An operand as 32 bits.
    pub(super) fn word(&mut self, id: Id) -> Result<Src> {
        let (value, (scalar, _)) =
            (self.vector(id)?, self.vector_type(self.module.definition(id)?.ty)?);
        Ok(self.b.resize(value, scalar.base, 32))
    }

    fn optional_operands(
        &mut self,
        inst: &Inst,
        words: &[u32],
        known: &Mask<ImageOperands>,
    ) -> Result<Operands> {
        let Some((&mask, ids)) = words.split_first() else { return Ok(Operands::default()) };
        let mask = known.read(inst, mask)?;
        let mut ids = ids.iter();
        let mut operands = Operands::default();
        operands.access.set(Access::VOLATILE, mask.contains(ImageOperands::VOLATILE_TEXEL));
        for (flag, roles) in OPERANDS.into_iter().filter(|(flag, _)| mask.contains(*flag)) {
            for (role, &id) in roles.iter().zip(&mut ids) {
                if let Some(role) = role {
                    operands.srcs.push((*role, self.word(id)?));
                } else if flag.intersects(ImageOperands::CONST_OFFSETS | ImageOperands::OFFSETS) {
                    operands.gather_offsets = Some(self.gather_offsets(inst, id)?);
                } else {
                    // The texel is made available or visible. A coherent access does that for any scope.
                    self.scope_of(id)?;
                    operands.access |= Access::COHERENT;
                }
            }
        }
        Ok(operands)
    }

    fn gather_offsets(&self, inst: &Inst, id: Id) -> Result<[[i8; 2]; 4]> {
        let refusal = |_| inst.error("the image operand Offsets is only supported with a constant");
        let offsets = &self.constant(id).map_err(refusal)?.scalars;
        let at = |index: usize| offsets.get(index).map_or(0, |&bits| bits as i8);
        Ok(std::array::from_fn(|texel| [at(2 * texel), at(2 * texel + 1)]))
    }

    /// The type of the texel that an instruction gives, which a sparse one wraps in a struct after its residency code.
    fn texel_type(&self, inst: &Inst) -> Result<(nir::ScalarType, u8, bool)> {
        let result = self.module.definition(inst.ty)?;
        let sparse = result.op == Op::TypeStruct;
        let (scalar, components) =
            self.vector_type(if sparse { result.arg(1) } else { inst.ty })?;
        Ok((scalar, components, sparse))
    }

    /// Cuts NIR's result down to what the instruction declares.
    fn fit_result(&mut self, inst: &Inst, result: Src) -> Result<Val> {
        let (scalar, components, sparse) = self.texel_type(inst)?;
        let texel = Val::Vector(self.b.resize(result.first(components), scalar.base, scalar.bits));
        let code = Src::component_of(result.value, self.b.func[result.value].shape.components - 1);
        Ok(if sparse { Val::Composite(Rc::new(vec![Val::Vector(code), texel])) } else { texel })
    }

    fn texture(&mut self, inst: &Inst, op: TexOp) -> Result<Val> {
        let (pair, name) = (self.image_and_sampler(inst.arg(0))?, inst.grammar.opname);
        let (deref, image) = self.image_deref(&pair[0])?;
        let compares = name.contains("Dref");
        let words = inst.args_from(2 + usize::from(compares || op == TexOp::Tg4));
        let mut operands = self.optional_operands(inst, words, &TEXTURE_OPERANDS)?;
        let op = match op {
            TexOp::Tex if operands.get(TexSrc::Bias).is_some() => TexOp::Txb,
            TexOp::Tex if operands.get(TexSrc::Lod).is_some() => TexOp::Txl,
            TexOp::Tex if operands.get(TexSrc::Ddx).is_some() => TexOp::Txd,
            TexOp::Txf if image.dim == Dim::Ms => TexOp::TxfMs,
            op => op,
        };
        let (scalar, _, sparse) = self.texel_type(inst)?;
        let mut tex = Tex {
            sparse,
            tg4_offsets: operands.gather_offsets,
            ..Tex::new(op, image.dim, image.arrayed, scalar.base)
        };
        // SPIR-V has no `shadow2D`, so our GLSL front end gives such a look-up this semantic.
        let semantic = self.module.decoration((inst.result, None), Decoration::UserSemantic);
        tex.old_style_shadow = semantic == Some(u32::from_le_bytes(*b"shad"));
        tex.texture_non_uniform = pair[0].access.contains(Access::NON_UNIFORM);
        operands.srcs.push((TexSrc::TextureDeref, deref));
        if op.needs_sampler() {
            tex.sampler_non_uniform = pair[1].access.contains(Access::NON_UNIFORM);
            let is_combined = matches!(self.value(inst.arg(0))?, Val::Pointer(_));
            operands.srcs.push((
                TexSrc::SamplerDeref,
                if is_combined { deref } else { self.deref(&pair[1])? },
            ));
        }
        let coordinates = self.word(inst.arg(1))?;
        let count = image.dim.coordinates() + u8::from(image.arrayed && op != TexOp::Lod);
        let projects = name.contains("Proj");
        if coordinates.components < count + u8::from(projects) {
            return Err(
                inst.error(format!("{} has too few coordinates for its image", inst.name()))
            );
        }
        operands.srcs.push((TexSrc::Coord, coordinates.first(count)));
        if projects {
            operands.srcs.push((TexSrc::Projector, coordinates.channel(count)));
        }
        if compares {
            operands.srcs.push((TexSrc::Comparator, self.word(inst.arg(2))?));
        } else if op == TexOp::Tg4 {
            tex.component = self.integer(inst.arg(2))?.min(3) as u8;
        }
        self.settle_level(&tex, &mut operands);
        self.shader.info.uses_texture_gather |= op == TexOp::Tg4;
        let components = match op {
            TexOp::Lod => 2,
            TexOp::Tg4 => 4,
            _ if compares => 1,
            _ => 4,
        };
        let result = self.b.tex(tex, &operands.srcs, Shape::new(components + u8::from(sparse), 32));
        self.fit_result(inst, result)
    }

    /// A fetch or a size has a level exactly when its image has mip levels.
    fn settle_level(&mut self, tex: &Tex, operands: &mut Operands) {
        if !matches!(tex.op, TexOp::Txf | TexOp::TxfMs | TexOp::Txs) {
            return;
        }
        if matches!(tex.dim, Dim::Rect | Dim::Buffer | Dim::Ms) {
            operands.srcs.retain(|src| src.0 != TexSrc::Lod);
        } else if operands.get(TexSrc::Lod).is_none() {
            operands.srcs.push((TexSrc::Lod, self.b.uint(0)));
        }
    }

    fn query(&mut self, inst: &Inst, op: TexOp) -> Result<Val> {
        let pair = self.image_and_sampler(inst.arg(0))?;
        let (deref, image) = self.image_deref(&pair[0])?;
        let sides = image.dim.coordinates() - u8::from(image.dim == Dim::Cube);
        let shape =
            Shape::new(if op == TexOp::Txs { sides + u8::from(image.arrayed) } else { 1 }, 32);
        let result = match (image.usage, op) {
            (ImageUse::Storage, TexOp::QueryLevels) => self.b.uint(1),
            (ImageUse::Storage, _) => {
                let intrinsic = if op == TexOp::Txs {
                    Intrinsic::ImageDerefSize
                } else {
                    Intrinsic::ImageDerefSamples
                };
                self.b.intrinsic(intrinsic, &[deref], image_indices(image, &pair[0]), shape)
            }
            _ => {
                let mut tex = Tex::new(op, image.dim, image.arrayed, BaseType::Int);
                tex.texture_non_uniform = pair[0].access.contains(Access::NON_UNIFORM);
                let mut operands =
                    Operands { srcs: vec![(TexSrc::TextureDeref, deref)], ..Operands::default() };
                if let Some(&level) = inst.args.get(1) {
                    operands.srcs.push((TexSrc::Lod, self.word(level)?));
                }
                self.settle_level(&tex, &mut operands);
                self.b.tex(tex, &operands.srcs, shape)
            }
        };
        self.fit_result(inst, result)
    }

    pub(super) fn texel(
        &mut self,
        image: Id,
        coordinates: Id,
        sample: Option<Src>,
    ) -> Result<Texel> {
        let pointer = self.pointer(image)?;
        let (deref, image) = self.image_deref(&pointer)?;
        let count = image.dim.coordinates() + u8::from(image.arrayed && image.dim != Dim::Cube);
        let coordinates = self.word(coordinates)?;
        let sample = sample.unwrap_or_else(|| self.b.uint(0));
        let coordinates = coordinates.first(count.min(coordinates.components));
        Ok(Texel {
            srcs: vec![deref, coordinates, sample],
            indices: image_indices(image, &pointer),
        })
    }

    fn typed_texel(&mut self, inst: &Inst, operands: &[u32], ty: BaseType) -> Result<Texel> {
        let operands = self.optional_operands(inst, operands, &TEXEL_OPERANDS)?;
        let mut texel = self.texel(inst.arg(0), inst.arg(1), operands.get(TexSrc::MsIndex))?;
        texel.indices.ty = ty;
        texel.indices.access |= operands.access;
        Ok(texel)
    }

    fn image_read(&mut self, inst: &Inst) -> Result<Val> {
        let (scalar, _, sparse) = self.texel_type(inst)?;
        let texel = self.typed_texel(inst, inst.args_from(2), scalar.base)?;
        let intrinsic =
            if sparse { Intrinsic::ImageDerefSparseLoad } else { Intrinsic::ImageDerefLoad };
        let result = self.b.intrinsic(
            intrinsic,
            &texel.srcs,
            texel.indices,
            Shape::new(4 + u8::from(sparse), 32),
        );
        self.fit_result(inst, result)
    }

    pub(super) fn image_write(&mut self, inst: &Inst) -> Result<()> {
        let (scalar, _) = self.vector_type(self.module.definition(inst.arg(2))?.ty)?;
        let (mut texel, value) =
            (self.typed_texel(inst, inst.args_from(3), scalar.base)?, self.word(inst.arg(2))?);
        texel
            .srcs
            .push(self.b.vec_from(4, |_, index| value.channel(index.min(value.components - 1))));
        self.b.intrinsic(Intrinsic::ImageDerefStore, &texel.srcs, texel.indices, Shape::NONE);
        Ok(())
    }
}

fn image_indices(image: ImageType, pointer: &Pointer) -> Indices {
    Indices { dim: image.dim, arrayed: image.arrayed, access: pointer.access, ..Indices::default() }
}
