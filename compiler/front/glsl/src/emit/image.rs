//! Texture lookups, image loads and stores, and queries.

use core_pipeline::Stage;
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, ImageFormat, ImageOperands, Op, StorageClass, Word};

use super::Emitter;
use super::expression::shape;
use super::module::ids;
use super::place::Place;
use crate::builtin::textures::Sampling as S;
use crate::hir::{ExprId, Signature};
use crate::scalar::Scalar;
use crate::types::{Image, ImageKind, Numeric, Type};

/// By sparse, projective and comparing: the opcodes with an implicit and with an explicit level of detail.
const SAMPLE_OPS: [[Op; 2]; 6] = [
    [Op::ImageSampleImplicitLod, Op::ImageSampleExplicitLod],
    [Op::ImageSampleDrefImplicitLod, Op::ImageSampleDrefExplicitLod],
    [Op::ImageSampleProjImplicitLod, Op::ImageSampleProjExplicitLod],
    [Op::ImageSampleProjDrefImplicitLod, Op::ImageSampleProjDrefExplicitLod],
    [Op::ImageSparseSampleImplicitLod, Op::ImageSparseSampleExplicitLod],
    [Op::ImageSparseSampleDrefImplicitLod, Op::ImageSparseSampleDrefExplicitLod],
];

fn lookup_opcode(features: S, shadow: bool, is_explicit: bool) -> Op {
    let sparse = features.contains(S::SPARSE);
    match (features.contains(S::FETCH), features.contains(S::GATHER), shadow) {
        (true, ..) => [Op::ImageFetch, Op::ImageSparseFetch][usize::from(sparse)],
        (_, true, false) => [Op::ImageGather, Op::ImageSparseGather][usize::from(sparse)],
        (_, true, true) => [Op::ImageDrefGather, Op::ImageSparseDrefGather][usize::from(sparse)],
        _ => {
            SAMPLE_OPS[4 * usize::from(sparse)
                + 2 * usize::from(features.contains(S::PROJECT))
                + usize::from(shadow)][usize::from(is_explicit)]
        }
    }
}

/// The optional operands of an image instruction.
#[derive(Default)]
struct Extras(Vec<(ImageOperands, Word)>);

impl Extras {
    fn mask(&self) -> ImageOperands {
        self.0.iter().map(|extra| extra.0).collect()
    }

    /// SPIR-V wants them in the order of their bits.
    fn after(mut self, required: &[Word]) -> Vec<Operand> {
        self.0.sort_by_key(|extra| extra.0.bits());
        let mask = (!self.0.is_empty()).then(|| self.mask().into());
        ids(required)
            .into_iter()
            .chain(mask)
            .chain(self.0.iter().map(|extra| Operand::IdRef(extra.1)))
            .collect()
    }
}

impl Emitter<'_> {
    /// The loaded image, with the format of its variable in its type.
    fn image(&mut self, argument: ExprId, without_sampler: bool) -> Option<(Word, Image)> {
        let place = self.place(argument);
        let (value, Type::Image(image)) = (self.load(&place), place.ty()) else { return None };
        if without_sampler && image.kind == ImageKind::Combined {
            return Some((
                self.op(
                    Op::Image,
                    &Type::Image(Image { kind: ImageKind::Texture, ..image }),
                    &[value],
                ),
                image,
            ));
        }
        Some((value, image))
    }

    pub(super) fn sample(
        &mut self,
        features: S,
        signature: &Signature,
        arguments: &[ExprId],
    ) -> Word {
        let Some((handle, image)) = self.image(arguments[0], features.contains(S::FETCH)) else {
            return 0;
        };
        let (coordinate, reference) = self.split_coordinate(arguments[1], features, image);
        let mut required: Vec<Word> = [handle, coordinate].into_iter().chain(reference).collect();
        let (mut extras, mut texel_target) = (Extras::default(), None);
        let roles = (features - (S::PROJECT | S::FETCH | S::GATHER)).iter();
        let roles =
            roles.flat_map(|role| std::iter::repeat_n(role, if role == S::GRAD { 2 } else { 1 }));
        for (role, (&argument, ty)) in
            roles.zip(arguments[2..].iter().zip(signature.parameter_types().skip(2)))
        {
            let operand = match role {
                S::SPARSE => {
                    texel_target = Some((self.place(argument), ty));
                    continue;
                }
                S::REFERENCE | S::COMPONENT => {
                    required.push(self.value(argument));
                    continue;
                }
                S::LOD => ImageOperands::LOD,
                S::SAMPLE => ImageOperands::SAMPLE,
                S::GRAD => ImageOperands::GRAD,
                S::OFFSET if self.program[argument].folded().is_some() => {
                    ImageOperands::CONST_OFFSET
                }
                S::OFFSET => ImageOperands::OFFSET,
                S::OFFSETS => ImageOperands::CONST_OFFSETS,
                S::CLAMP => ImageOperands::MIN_LOD,
                _ => ImageOperands::BIAS,
            };
            extras.0.push((operand, self.value(argument)));
        }
        if features.contains(S::GATHER) && required.len() == 2 {
            required.push(self.uint(0));
        }
        // Only a fragment shader has derivatives to choose a level by; the others read the base level.
        if self.shader.stage != Stage::Fragment
            && !features.intersects(S::FETCH | S::GATHER | S::LOD | S::GRAD)
        {
            extras.0.push((ImageOperands::LOD, self.filled(shape(&Type::FLOAT), 0)));
        }
        let mask = extras.mask();
        for (operands, capability) in [
            (ImageOperands::OFFSET | ImageOperands::CONST_OFFSETS, Capability::ImageGatherExtended),
            (ImageOperands::MIN_LOD, Capability::MinLod),
        ] {
            if mask.intersects(operands) {
                self.module.require(capability);
            }
        }
        let op = lookup_opcode(
            features,
            image.shadow,
            mask.intersects(ImageOperands::LOD | ImageOperands::GRAD),
        );
        if image.shadow && !features.intersects(S::GATHER | S::SPARSE) {
            let passed = self.read_texel(op, &Type::FLOAT, extras.after(&required), None);
            if signature.result == Type::FLOAT {
                return passed;
            }
            // The old `shadow2D` gives a colour: the default depth-texture mode's, which NIR changes if the state says so.
            self.module.add_semantic(passed, "shadow");
            let one = self.filled(shape(&Type::FLOAT), 1);
            return self.op(
                Op::CompositeConstruct,
                &signature.result,
                &[passed, passed, passed, one],
            );
        }
        self.read_texel(op, &signature.result, extras.after(&required), texel_target)
    }

    /// A coordinate argument also carries the depth to compare with, and last of all the divisor.
    fn split_coordinate(
        &mut self,
        argument: ExprId,
        features: S,
        image: Image,
    ) -> (Word, Option<Word>) {
        let (value, given) = self.shaped(argument);
        let layered = image.dimensions() + u8::from(image.arrayed);
        let components: Vec<u8> =
            (0..layered).chain(features.contains(S::PROJECT).then_some(given.rows - 1)).collect();
        let coordinate = self.shuffle(value, given, &components);
        (
            coordinate,
            (image.shadow && !features.contains(S::REFERENCE))
                .then(|| self.shuffle(value, given, &[layered.max(2)])),
        )
    }

    /// With a `sparse` target, the texel goes there and the residency code is the result.
    fn read_texel(
        &mut self,
        op: Op,
        result: &Type,
        operands: Vec<Operand>,
        sparse: Option<(Place, &Type)>,
    ) -> Word {
        self.require_for(op);
        let Some((target, texel_type)) = sparse else {
            let ty = self.type_id(result);
            return self.raw(op, ty, operands);
        };
        let ty = self.pair_type(&Type::INT, texel_type);
        let pair = self.raw(op, ty, operands);
        let texel = self.half_of_pair(pair, 1, texel_type);
        self.store_output(&target, texel, texel_type);
        self.half_of_pair(pair, 0, &Type::INT)
    }

    pub(super) fn image_access(
        &mut self,
        op: Op,
        signature: &Signature,
        arguments: &[ExprId],
    ) -> Word {
        let Some((handle, image)) = self.image(arguments[0], op != Op::ImageQueryLod) else {
            return 0;
        };
        let inputs = arguments.len() - usize::from(op == Op::ImageSparseRead);
        let mut required = [vec![handle], self.values(&arguments[1..inputs])].concat();
        if !matches!(op, Op::ImageRead | Op::ImageSparseRead | Op::ImageWrite) {
            self.module.require(Capability::ImageQuery);
            return self.op(op, &signature.result, &required);
        }
        if image.kind == ImageKind::Subpass {
            required.insert(1, self.filled(Numeric::vector(Scalar::Int, 2), 0));
        } else if image.format == ImageFormat::Unknown {
            let is_write = op == Op::ImageWrite;
            self.module.require(if is_write {
                Capability::StorageImageWriteWithoutFormat
            } else {
                Capability::StorageImageReadWithoutFormat
            });
        }
        let operands = Extras(Vec::from_iter(
            image.multisampled.then(|| (ImageOperands::SAMPLE, required.remove(2))),
        ))
        .after(&required);
        if op == Op::ImageWrite {
            self.effect(op, operands);
            return 0;
        }
        let sparse = arguments
            .get(inputs)
            .map(|&texel| (self.place(texel), &signature.parameters[inputs].0));
        self.read_texel(op, &signature.result, operands, sparse)
    }

    pub(super) fn image_atomic(&mut self, op: Op, result: &Type, arguments: &[ExprId]) -> Word {
        let Place::Pointer(image) = self.place(arguments[0]) else { return 0 };
        let mut values = self.values(&arguments[1..]);
        if !matches!(image.ty, Type::Image(Image { multisampled: true, .. })) {
            values.insert(1, self.uint(0));
        }
        let (address, texel) = (self.address(&image), self.type_id(result));
        let pointer_type = self.pointer_type(StorageClass::Image, texel);
        let pointer =
            self.raw(Op::ImageTexelPointer, pointer_type, ids(&[address, values[0], values[1]]));
        self.atomic(op, result, pointer, values.split_off(2))
    }
}
