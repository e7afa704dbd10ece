//! Texture lookups, image loads and stores, and queries.

use rspirv::dr::Operand;
use rspirv::spirv::{Capability, ImageFormat, ImageOperands, Op, StorageClass, Word};

use super::arithmetic::Shaped;
use super::memory_model::Ordering;
use super::module::ids;
use super::place::Place;
use super::{Lowering, NO_VALUE};
use crate::{ExprId, Image, ImageKind, Numeric, Sampling, Scalar, Signature, Type};

/// The operands of an image instruction.
struct Operands {
    required: Vec<Word>,
    optional: Vec<(ImageOperands, Word)>,
    /// Those that are only a bit of the mask.
    flags: ImageOperands,
}

impl Operands {
    fn new(required: Vec<Word>) -> Operands {
        Operands { required, optional: Vec::new(), flags: ImageOperands::empty() }
    }

    fn has_any(&self, wanted: ImageOperands) -> bool {
        self.optional.iter().any(|(kind, _)| wanted.contains(*kind))
    }

    /// The optional ones come after a mask that names them, in the order of its bits.
    fn encode(mut self) -> Vec<Operand> {
        let mut operands = ids(&self.required);
        if self.optional.is_empty() && self.flags.is_empty() {
            return operands;
        }
        self.optional.sort_by_key(|(kind, _)| kind.bits());
        let mask: ImageOperands = self.optional.iter().map(|(kind, _)| *kind).collect();
        operands.push((mask | self.flags).into());
        for (_, value) in self.optional {
            operands.push(Operand::IdRef(value));
        }
        operands
    }
}

/// Where a sparse lookup puts its texel, and the texel's type.
type TexelOutput<'a> = (Place, &'a Type);

fn lookup_opcode(features: Sampling, shadow: bool, has_explicit_level: bool) -> Op {
    use Op::*;
    let sparse = features.contains(Sampling::SPARSE);
    if features.contains(Sampling::FETCH) {
        return if sparse { ImageSparseFetch } else { ImageFetch };
    }
    // "Dref" is SPIR-V's word for a comparison with a depth.
    if features.contains(Sampling::GATHER) {
        return match (sparse, shadow) {
            (false, false) => ImageGather,
            (false, true) => ImageDrefGather,
            (true, false) => ImageSparseGather,
            (true, true) => ImageSparseDrefGather,
        };
    }
    let project = features.contains(Sampling::PROJECT);
    let (implicit, explicit) = match (sparse, project, shadow) {
        (false, false, false) => (ImageSampleImplicitLod, ImageSampleExplicitLod),
        (false, false, true) => (ImageSampleDrefImplicitLod, ImageSampleDrefExplicitLod),
        (false, true, false) => (ImageSampleProjImplicitLod, ImageSampleProjExplicitLod),
        (false, true, true) => (ImageSampleProjDrefImplicitLod, ImageSampleProjDrefExplicitLod),
        (true, _, false) => (ImageSparseSampleImplicitLod, ImageSparseSampleExplicitLod),
        (true, _, true) => (ImageSparseSampleDrefImplicitLod, ImageSparseSampleDrefExplicitLod),
    };
    if has_explicit_level { explicit } else { implicit }
}

/// The feature that each argument after the coordinate belongs to.
fn argument_roles(features: Sampling) -> Vec<Sampling> {
    let without_argument = Sampling::PROJECT | Sampling::FETCH | Sampling::GATHER;
    let mut roles = Vec::new();
    for feature in features - without_argument {
        roles.push(feature);
        if feature == Sampling::GRAD {
            roles.push(feature);
        }
    }
    roles
}

impl Lowering<'_> {
    /// Loads an image. The type that comes with it has the format of its variable.
    fn image(&mut self, argument: ExprId, needs_sampler: bool) -> Option<(Word, Image)> {
        let place = self.place(argument);
        let mut handle = self.load(&place);
        let Type::Image(image) = place.ty() else { return None };
        if image.kind == ImageKind::Combined && !needs_sampler {
            let texture = Type::Image(Image { kind: ImageKind::Texture, ..image });
            handle = self.op(Op::Image, &texture, &[handle]);
        }
        Some((handle, image))
    }

    pub(super) fn sample(
        &mut self,
        features: Sampling,
        signature: &Signature,
        arguments: &[ExprId],
    ) -> Word {
        let needs_sampler = !features.contains(Sampling::FETCH);
        let Some((handle, image)) = self.image(arguments[0], needs_sampler) else {
            return NO_VALUE;
        };
        let mut operands = Operands::new(vec![handle]);
        self.add_coordinate(arguments[1], features, image, &mut operands);
        let mut texel_output = None;
        for (index, role) in (2..).zip(argument_roles(features)) {
            if role == Sampling::SPARSE {
                texel_output = Some(self.texel_output(signature, arguments, index));
            } else {
                self.add_argument(role, arguments[index], &mut operands);
            }
        }
        self.add_defaults(features, &mut operands);
        if operands.has_any(ImageOperands::OFFSET | ImageOperands::CONST_OFFSETS) {
            self.module.require(Capability::ImageGatherExtended);
        }
        if operands.has_any(ImageOperands::MIN_LOD) {
            self.module.require(Capability::MinLod);
        }
        let sets_level = Sampling::LOD | Sampling::BIAS;
        if features.contains(Sampling::GATHER) && features.intersects(sets_level) {
            self.module.require(Capability::ImageGatherBiasLodAMD);
        }
        let has_explicit_level = operands.has_any(ImageOperands::LOD | ImageOperands::GRAD);
        let compares = image.shadow || features.contains(Sampling::REFERENCE);
        let op = lookup_opcode(features, compares, has_explicit_level);
        let result = &signature.result;
        if compares && !features.contains(Sampling::GATHER) && texel_output.is_none() {
            return self.compare_depth(op, result, operands);
        }
        self.read_texel(op, result, operands, texel_output)
    }

    /// A coordinate argument also carries the depth to compare with, and last of all the divisor.
    /// SPIR-V takes the depth as an operand of its own.
    fn add_coordinate(
        &mut self,
        argument: ExprId,
        features: Sampling,
        image: Image,
        operands: &mut Operands,
    ) {
        let Shaped { id, shape } = self.shaped(argument);
        let mut components: Vec<u8> = (0..image.coordinates()).collect();
        if features.contains(Sampling::PROJECT) {
            components.push(shape.rows - 1);
        }
        operands.required.push(self.shuffle(id, shape, &components));
        if image.shadow && !features.contains(Sampling::REFERENCE) {
            // The depth is never before the third component, even for a 1D texture.
            let depth = image.coordinates().max(2);
            operands.required.push(self.shuffle(id, shape, &[depth]));
        }
    }

    fn add_argument(&mut self, role: Sampling, argument: ExprId, operands: &mut Operands) {
        let value = self.value(argument);
        let is_constant = self.program[argument].folded().is_some();
        let kind = match role {
            Sampling::REFERENCE | Sampling::COMPONENT => return operands.required.push(value),
            Sampling::LOD => ImageOperands::LOD,
            Sampling::SAMPLE => ImageOperands::SAMPLE,
            Sampling::GRAD => ImageOperands::GRAD,
            Sampling::OFFSET if is_constant => ImageOperands::CONST_OFFSET,
            Sampling::OFFSET => ImageOperands::OFFSET,
            Sampling::OFFSETS => ImageOperands::CONST_OFFSETS,
            Sampling::CLAMP => ImageOperands::MIN_LOD,
            _ if self.has_quads() => ImageOperands::BIAS,
            // Without derivatives, the level that a bias is added to is 0.
            _ => ImageOperands::LOD,
        };
        operands.optional.push((kind, value));
    }

    /// Adds what SPIR-V needs and the source may leave out.
    fn add_defaults(&mut self, features: Sampling, operands: &mut Operands) {
        // A gather with neither a component nor a depth reads the first component.
        if features.contains(Sampling::GATHER) && operands.required.len() == 2 {
            operands.required.push(self.uint(0));
        }
        // Only quads have derivatives to choose a level by. Without them, level 0 is read.
        let has_level = features.intersects(Sampling::FETCH | Sampling::GATHER)
            || operands.has_any(ImageOperands::LOD | ImageOperands::GRAD);
        if !self.has_quads() && !has_level {
            operands.optional.push((ImageOperands::LOD, self.number(Scalar::Float, 0)));
        }
    }

    fn compare_depth(&mut self, op: Op, result: &Type, operands: Operands) -> Word {
        let passed = self.read_texel(op, &Type::FLOAT, operands, None);
        if *result == Type::FLOAT {
            return passed;
        }
        // Old OpenGL gives a colour, which depends on the texture's depth mode. This is that of the
        // default mode, and the semantic lets NIR change it if the state says so.
        self.module.add_semantic(passed, "shadow");
        let one = self.number(Scalar::Float, 1);
        self.op(Op::CompositeConstruct, result, &[passed, passed, passed, one])
    }

    fn texel_output<'s>(
        &mut self,
        signature: &'s Signature,
        arguments: &[ExprId],
        index: usize,
    ) -> TexelOutput<'s> {
        let (ty, _) = &signature.parameters[index];
        (self.place(arguments[index]), ty)
    }

    /// With a `texel_output`, the texel goes there and the residency code is the result.
    fn read_texel(
        &mut self,
        op: Op,
        result: &Type,
        operands: Operands,
        texel_output: Option<TexelOutput>,
    ) -> Word {
        self.require_for(op);
        let Some((target, texel_type)) = texel_output else {
            let ty = self.type_id(result);
            return self.instruction(op, ty, operands.encode());
        };
        let ty = self.pair_type(&Type::INT, texel_type);
        let pair = self.instruction(op, ty, operands.encode());
        let texel = self.extract_as(pair, 1, texel_type);
        self.store_output(&target, texel, texel_type);
        self.extract_as(pair, 0, &Type::INT)
    }

    /// A query, or a load or a store without a sampler.
    pub(super) fn image_access(
        &mut self,
        op: Op,
        signature: &Signature,
        arguments: &[ExprId],
    ) -> Word {
        let needs_sampler = op == Op::ImageQueryLod;
        let Some((handle, image)) = self.image(arguments[0], needs_sampler) else {
            return NO_VALUE;
        };
        // The last argument of a sparse read is its output.
        let is_sparse = op == Op::ImageSparseRead;
        let inputs = arguments.len() - usize::from(is_sparse);
        let mut operands = Operands::new(vec![handle]);
        operands.required.extend(self.values(&arguments[1..inputs]));
        if image.kind == ImageKind::Subpass {
            // Its coordinate is relative to the fragment, and must be zero.
            operands.required.insert(1, self.filled(Numeric::vector(Scalar::Int, 2), 0));
        }
        if matches!(op, Op::FragmentMaskFetchAMD | Op::FragmentFetchAMD) {
            return self.read_texel(op, &signature.result, operands, None);
        }
        if !matches!(op, Op::ImageRead | Op::ImageSparseRead | Op::ImageWrite) {
            self.module.require(Capability::ImageQuery);
            return self.op(op, &signature.result, &operands.required);
        }
        if image.kind != ImageKind::Subpass && image.format == ImageFormat::Unknown {
            self.module.require(match op {
                Op::ImageWrite => Capability::StorageImageWriteWithoutFormat,
                _ => Capability::StorageImageReadWithoutFormat,
            });
        }
        if image.multisampled {
            // The argument after the coordinate.
            let sample = operands.required.remove(2);
            operands.optional.push((ImageOperands::SAMPLE, sample));
        } else if operands.required.len() > 2 + usize::from(op == Op::ImageWrite) {
            // In the same place, AMD's functions have a mip level.
            let level = operands.required.remove(2);
            operands.optional.push((ImageOperands::LOD, level));
            self.module.require(Capability::ImageReadWriteLodAMD);
        }
        if self.program.uses_memory_model {
            let (flags, scope) = self.texel_demands(arguments[0], op);
            let scoped = ImageOperands::MAKE_TEXEL_AVAILABLE | ImageOperands::MAKE_TEXEL_VISIBLE;
            operands.optional.extend(scope.map(|scope| (flags & scoped, scope)));
            operands.flags = flags;
        }
        if op == Op::ImageWrite {
            self.effect(op, operands.encode());
            return NO_VALUE;
        }
        let texel_output =
            if is_sparse { Some(self.texel_output(signature, arguments, inputs)) } else { None };
        self.read_texel(op, &signature.result, operands, texel_output)
    }

    /// SPIR-V has no atomics on images: it takes a pointer to the texel, for an ordinary atomic.
    pub(super) fn image_atomic(
        &mut self,
        op: Op,
        result: &Type,
        arguments: &[ExprId],
        ordering: Ordering,
    ) -> Word {
        let Place::Pointer(image) = self.place(arguments[0]) else { return NO_VALUE };
        let mut values = self.values(&arguments[1..]);
        let coordinate = values.remove(0);
        let is_multisampled = matches!(image.ty, Type::Image(Image { multisampled: true, .. }));
        let sample = if is_multisampled { values.remove(0) } else { self.uint(0) };
        let address = self.address(&image);
        let texel_type = self.type_id(result);
        let pointer_type = self.pointer_type(StorageClass::Image, texel_type);
        let operands = ids(&[address, coordinate, sample]);
        let texel = self.instruction(Op::ImageTexelPointer, pointer_type, operands);
        self.atomic(op, result, texel, values, ordering)
    }
}
