//! Sampling, fetching, reading, writing and querying images.
//!
//! An image is never loaded: it stays the pointer to its variable until an instruction uses it. A
//! sampled image is used by NIR's `tex` instruction, and a storage image by intrinsics.

use std::rc::Rc;

use core_source::Diagnostic;
use nir::{
    Access, BaseType, Dim, ImageType, ImageUse, Indices, Intrinsic, ScalarType, Shape, Src, Tex,
    TexOp, TexSrc, Type,
};
use rspirv::spirv::{Capability, Decoration, ImageOperands, Op};

use super::Translator;
use super::annotations::{Mask, TEXEL_OPERANDS, TEXTURE_OPERANDS};
use super::value::{Pointer, Val};
use crate::Result;
use crate::module::{Id, Inst};

/// SPIR-V has no `shadow2D`, so our GLSL front end gives such a look-up this `UserSemantic`.
const OLD_STYLE_SHADOW: u32 = u32::from_le_bytes(*b"shad");

/// What the id that follows an image operand's flag stands for.
#[derive(Clone, Copy)]
enum Role {
    Source(TexSrc),
    /// An offset for each of a gather's four texels.
    GatherOffsets,
    /// The scope to which a texel is made available or visible.
    Scope,
}

/// The optional operands that have ids, in the order in which those follow the mask.
const OPERANDS: [(ImageOperands, Role); 12] = [
    (ImageOperands::BIAS, Role::Source(TexSrc::Bias)),
    (ImageOperands::LOD, Role::Source(TexSrc::Lod)),
    (ImageOperands::GRAD, Role::Source(TexSrc::Ddx)),
    (ImageOperands::GRAD, Role::Source(TexSrc::Ddy)),
    (ImageOperands::CONST_OFFSET, Role::Source(TexSrc::Offset)),
    (ImageOperands::OFFSET, Role::Source(TexSrc::Offset)),
    (ImageOperands::CONST_OFFSETS, Role::GatherOffsets),
    (ImageOperands::SAMPLE, Role::Source(TexSrc::MsIndex)),
    (ImageOperands::MIN_LOD, Role::Source(TexSrc::MinLod)),
    (ImageOperands::MAKE_TEXEL_AVAILABLE, Role::Scope),
    (ImageOperands::MAKE_TEXEL_VISIBLE, Role::Scope),
    (ImageOperands::OFFSETS, Role::GatherOffsets),
];

#[derive(Default)]
struct Operands {
    srcs: Vec<(TexSrc, Src)>,
    gather_offsets: Option<[[i8; 2]; 4]>,
    access: Access,
}

impl Operands {
    fn get(&self, role: TexSrc) -> Option<Src> {
        self.srcs.iter().find(|&&(known, _)| known == role).map(|&(_, src)| src)
    }
}

/// The result that an instruction declares.
struct TexelType {
    scalar: ScalarType,
    components: u8,
    /// The result is a struct: a code that says whether the texels were resident, then the texel.
    sparse: bool,
}

/// The sources and indices that start every intrinsic on one texel of a storage image.
pub struct Texel {
    pub srcs: Vec<Src>,
    pub indices: Indices,
}

impl Translator<'_, '_> {
    /// `None` if the instruction is not of this group.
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
        let value = self.vector(id)?;
        let scalar = self.scalar_type_of(id)?;
        Ok(self.b.resize(value, scalar.base, 32))
    }

    /// Reads a mask of image operands and the ids that follow it.
    fn optional_operands(
        &mut self,
        inst: &Inst,
        words: &[u32],
        known: &Mask<ImageOperands>,
    ) -> Result<Operands> {
        let Some((&mask, ids)) = words.split_first() else { return Ok(Operands::default()) };
        let mask = known.read(inst, mask)?;
        let mut operands = Operands::default();
        operands.access.set(Access::VOLATILE, mask.contains(ImageOperands::VOLATILE_TEXEL));
        let present = OPERANDS.into_iter().filter(|&(flag, _)| mask.contains(flag));
        for ((_, role), &id) in present.zip(ids) {
            match role {
                Role::Source(source) => operands.srcs.push((source, self.word(id)?)),
                Role::GatherOffsets => {
                    operands.gather_offsets = Some(self.gather_offsets(inst, id)?)
                }
                Role::Scope => {
                    // A coherent access serves any scope, so the scope is only checked.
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

    fn texel_type(&self, inst: &Inst) -> Result<TexelType> {
        let result = self.module.definition(inst.ty)?;
        let sparse = result.op == Op::TypeStruct;
        let texel = if sparse { result.arg(1) } else { inst.ty };
        let (scalar, components) = self.vector_type(texel)?;
        Ok(TexelType { scalar, components, sparse })
    }

    /// Cuts NIR's result down to what the instruction declares.
    fn fit_result(&mut self, inst: &Inst, result: Src) -> Result<Val> {
        let TexelType { scalar, components, sparse } = self.texel_type(inst)?;
        let texel = if scalar.bits == 64 {
            wide_texel(&mut self.b, result).first(components)
        } else {
            self.b.resize(result.first(components), scalar.base, scalar.bits)
        };
        if !sparse {
            return Ok(Val::Vector(texel));
        }
        // NIR has the residency code as one more component.
        let last = self.b.func[result.value].shape.components - 1;
        Ok(Val::of_vectors([Src::component_of(result.value, last), texel]))
    }

    /// A sample, a fetch, a gather or a query of the level of detail. Its operands are the image,
    /// the coordinates, perhaps a depth to compare with or a component to gather, and optional
    /// ones.
    fn texture(&mut self, inst: &Inst, op: TexOp) -> Result<Val> {
        let [image_id, _coordinates, depth_or_component] = inst.first_args();
        let pair = self.image_and_sampler(image_id)?;
        let [image_pointer, sampler_pointer] = &*pair;
        let (deref, image) = self.image_deref(image_pointer)?;
        let compares = inst.grammar.opname.contains("Dref");
        let gathers = op == TexOp::Tg4;
        let optional = inst.args_from(if compares || gathers { 3 } else { 2 });
        let mut operands = self.optional_operands(inst, optional, &TEXTURE_OPERANDS)?;

        // What SPIR-V says with an operand, NIR says with an opcode.
        let op = match op {
            TexOp::Tex if operands.get(TexSrc::Bias).is_some() => TexOp::Txb,
            TexOp::Tex if operands.get(TexSrc::Lod).is_some() => TexOp::Txl,
            TexOp::Tex if operands.get(TexSrc::Ddx).is_some() => TexOp::Txd,
            TexOp::Txf if image.dim == Dim::Ms => TexOp::TxfMs,
            op => op,
        };
        let TexelType { scalar, sparse, .. } = self.texel_type(inst)?;
        let semantic = self.module.decoration((inst.result, None), Decoration::UserSemantic);
        let mut tex = Tex {
            sparse,
            tg4_offsets: operands.gather_offsets,
            old_style_shadow: semantic == Some(OLD_STYLE_SHADOW),
            texture_non_uniform: image_pointer.access.contains(Access::NON_UNIFORM),
            ..Tex::new(op, image.dim, image.arrayed, scalar.base)
        };

        operands.srcs.push((TexSrc::TextureDeref, deref));
        if op.needs_sampler() {
            tex.sampler_non_uniform = sampler_pointer.access.contains(Access::NON_UNIFORM);
            let is_combined = matches!(self.value(image_id)?, Val::Pointer(_));
            let sampler = if is_combined { deref } else { self.deref(sampler_pointer)? };
            operands.srcs.push((TexSrc::SamplerDeref, sampler));
        }
        self.add_coordinates(inst, &tex, &mut operands)?;
        if compares {
            operands.srcs.push((TexSrc::Comparator, self.word(depth_or_component)?));
        } else if gathers {
            tex.component = self.integer(depth_or_component)?.min(3) as u8;
        }
        self.settle_level(&tex, &mut operands);
        self.shader.info.uses_texture_gather |= gathers;
        // With AMD's capability, a gather that names no level takes it from derivatives.
        let names_level = operands.get(TexSrc::Lod).or(operands.get(TexSrc::Bias)).is_some();
        if gathers
            && !names_level
            && self.shader.info.has_quads()
            && self.has_capability(Capability::ImageGatherBiasLodAMD)
        {
            operands.srcs.push((TexSrc::Bias, self.b.uint(0)));
        }

        let components = match op {
            TexOp::Lod => 2,
            _ if compares && !gathers => 1,
            _ => 4,
        };
        let shape = Shape::new(components + u8::from(sparse), 32);
        // No pass could put four texels and a code into one vector, so this is taken apart here.
        if let Some(offsets) = tex.tg4_offsets.take_if(|_| sparse && gathers) {
            let (texels, code) = self.b.gather_each(tex, &operands.srcs, offsets, shape);
            let texels = self.b.resize(texels, scalar.base, scalar.bits);
            return Ok(Val::of_vectors(code.into_iter().chain([texels])));
        }
        let result = self.b.tex(tex, &operands.srcs, shape);
        self.fit_result(inst, result)
    }

    /// SPIR-V has one vector for the position, the layer and the divisor of a projection.
    fn add_coordinates(&mut self, inst: &Inst, tex: &Tex, operands: &mut Operands) -> Result<()> {
        let coordinates = self.word(inst.arg(1))?;
        // The level of detail does not depend on the layer.
        let has_layer = tex.arrayed && tex.op != TexOp::Lod;
        let count = tex.dim.coordinates() + u8::from(has_layer);
        let projects = inst.grammar.opname.contains("Proj");
        if coordinates.components < count + u8::from(projects) {
            let message = format!("{} has too few coordinates for its image", inst.name());
            return Err(inst.error(message));
        }
        operands.srcs.push((TexSrc::Coord, coordinates.first(count)));
        if projects {
            operands.srcs.push((TexSrc::Projector, coordinates.channel(count)));
        }
        Ok(())
    }

    /// A fetch or a size has a level exactly when its image has mip levels.
    fn settle_level(&mut self, tex: &Tex, operands: &mut Operands) {
        if !matches!(tex.op, TexOp::Txf | TexOp::TxfMs | TexOp::Txs) {
            return;
        }
        if matches!(tex.dim, Dim::Rect | Dim::Buffer | Dim::Ms) {
            operands.srcs.retain(|&(role, _)| role != TexSrc::Lod);
        } else if operands.get(TexSrc::Lod).is_none() {
            operands.srcs.push((TexSrc::Lod, self.b.uint(0)));
        }
    }

    /// The size of an image (`Txs`), or its number of levels or of samples.
    fn query(&mut self, inst: &Inst, op: TexOp) -> Result<Val> {
        let pair = self.image_and_sampler(inst.arg(0))?;
        let pointer = &pair[0];
        let (deref, image) = self.image_deref(pointer)?;
        // A cube has three coordinates, but its size is that of a face.
        let sides = image.dim.coordinates() - u8::from(image.dim == Dim::Cube);
        let components = if op == TexOp::Txs { sides + u8::from(image.arrayed) } else { 1 };
        let shape = Shape::new(components, 32);
        let indices = image_indices(image, pointer);
        let result = match (image.usage, op) {
            (ImageUse::Storage, TexOp::QueryLevels) => self.b.uint(1),
            (ImageUse::Storage, TexOp::Txs) => {
                self.b.intrinsic(Intrinsic::ImageDerefSize, &[deref], indices, shape)
            }
            (ImageUse::Storage, _) => {
                self.b.intrinsic(Intrinsic::ImageDerefSamples, &[deref], indices, shape)
            }
            _ => {
                let mut tex = Tex::new(op, image.dim, image.arrayed, BaseType::Int);
                tex.texture_non_uniform = pointer.access.contains(Access::NON_UNIFORM);
                let mut operands = Operands::default();
                operands.srcs.push((TexSrc::TextureDeref, deref));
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
        let pointer = self.image_and_sampler(image)?[0].clone();
        let (deref, image) = self.image_deref(&pointer)?;
        // An array of cubes has its layer and its face in one coordinate, the third.
        let count = image.dim.coordinates() + u8::from(image.arrayed && image.dim != Dim::Cube);
        let coordinates = self.word(coordinates)?;
        let sample = sample.unwrap_or_else(|| self.b.uint(0));
        let coordinates = coordinates.first(count.min(coordinates.components));
        let srcs = vec![deref, coordinates, sample];
        Ok(Texel { srcs, indices: image_indices(image, &pointer) })
    }

    /// The texel that a read or a write names, with its optional `operands` applied.
    fn typed_texel(&mut self, inst: &Inst, operands: &[u32], ty: BaseType) -> Result<Texel> {
        let operands = self.optional_operands(inst, operands, &TEXEL_OPERANDS)?;
        let [image, coordinates] = inst.first_args();
        let sample_or_level = operands.get(TexSrc::MsIndex).or(operands.get(TexSrc::Lod));
        let mut texel = self.texel(image, coordinates, sample_or_level)?;
        texel.indices.ty = ty;
        texel.indices.access |= operands.access;
        Ok(texel)
    }

    fn image_read(&mut self, inst: &Inst) -> Result<Val> {
        let TexelType { scalar, sparse, .. } = self.texel_type(inst)?;
        let texel = self.typed_texel(inst, inst.args_from(2), scalar.base)?;
        let intrinsic =
            if sparse { Intrinsic::ImageDerefSparseLoad } else { Intrinsic::ImageDerefLoad };
        let shape = Shape::new(4 + u8::from(sparse), 32);
        let result = self.b.intrinsic(intrinsic, &texel.srcs, texel.indices, shape);
        self.fit_result(inst, result)
    }

    pub(super) fn image_write(&mut self, inst: &Inst) -> Result<()> {
        let scalar = self.scalar_type_of(inst.arg(2))?;
        let texel = self.typed_texel(inst, inst.args_from(3), scalar.base)?;
        self.write_texel(texel, inst.arg(2))
    }

    pub(super) fn write_texel(&mut self, mut texel: Texel, value: Id) -> Result<()> {
        let scalar = self.scalar_type_of(value)?;
        texel.indices.ty = scalar.base;
        let value = if scalar.bits == 64 {
            let first = self.vector(value)?.channel(0);
            self.b.bitcast(first, 32)
        } else {
            self.word(value)?
        };
        // NIR always stores four components, so a shorter value repeats its last.
        let padded = self.b.vec_from(4, |_, index| value.channel(index.min(value.components - 1)));
        texel.srcs.push(padded);
        self.b.intrinsic(Intrinsic::ImageDerefStore, &texel.srcs, texel.indices, Shape::NONE);
        Ok(())
    }
}

/// The only formats of 64 bits have one channel, which the hardware keeps as two of 32 bits.
fn wide_texel(b: &mut nir::Builder, channels: Src) -> Src {
    let red = b.join(channels.channel(0), channels.channel(1));
    let zero = b.int(0, 64);
    let one = b.int(1, 64);
    b.vec(&[red, zero, zero, one])
}

fn image_indices(image: ImageType, pointer: &Pointer) -> Indices {
    Indices { dim: image.dim, arrayed: image.arrayed, access: pointer.access, ..Indices::default() }
}
