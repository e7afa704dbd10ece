//! The functions that query textures and images, and those that read and write images.

use std::rc::Rc;

use rspirv::spirv::{Dim, Op};

use super::intrinsic::Intrinsic;
use super::textures::old_shape;
use super::{Overload, Stages};
use crate::extension::Extension::*;
use crate::hir::{Mode, Signature};
use crate::language::*;
use crate::scalar::Scalar;
use crate::types::{Image, ImageKind, Type};

const SAMPLES: Gate = since(450, NEVER).or(&[ARB_shader_texture_image_samples]);
const ATOMICS: Gate = since(420, 320).or(&[ARB_shader_image_load_store, OES_shader_image_atomic]);
const SAMPLED: &[ImageKind] = &[ImageKind::Combined, ImageKind::Texture];
const STORAGE: &[ImageKind] = &[ImageKind::Storage];

const FUNCTIONS: [(&str, &[ImageKind], Op, Gate); 19] = [
    ("textureSize", SAMPLED, Op::ImageQuerySize, V130),
    (
        "textureQueryLod",
        &[ImageKind::Combined],
        Op::ImageQueryLod,
        since(400, NEVER).or(&[ARB_texture_query_lod]),
    ),
    (
        "textureQueryLOD",
        &[ImageKind::Combined],
        Op::ImageQueryLod,
        with(&[ARB_texture_query_lod, EXT_texture_query_lod]),
    ),
    (
        "textureQueryLevels",
        SAMPLED,
        Op::ImageQueryLevels,
        since(430, NEVER).or(&[ARB_texture_query_levels]),
    ),
    ("textureSamples", SAMPLED, Op::ImageQuerySamples, SAMPLES),
    ("subpassLoad", &[ImageKind::Subpass], Op::ImageRead, VULKAN),
    ("imageSize", STORAGE, Op::ImageQuerySize, since(430, 310).or(&[ARB_shader_image_size])),
    ("imageSamples", STORAGE, Op::ImageQuerySamples, SAMPLES),
    ("imageLoad", STORAGE, Op::ImageRead, IMAGES),
    ("sparseImageLoadARB", STORAGE, Op::ImageSparseRead, with(&[ARB_sparse_texture2])),
    ("imageStore", STORAGE, Op::ImageWrite, IMAGES),
    ("imageAtomicAdd", STORAGE, Op::AtomicIAdd, ATOMICS),
    ("imageAtomicMin", STORAGE, Op::AtomicSMin, ATOMICS),
    ("imageAtomicMax", STORAGE, Op::AtomicSMax, ATOMICS),
    ("imageAtomicAnd", STORAGE, Op::AtomicAnd, ATOMICS),
    ("imageAtomicOr", STORAGE, Op::AtomicOr, ATOMICS),
    ("imageAtomicXor", STORAGE, Op::AtomicXor, ATOMICS),
    ("imageAtomicExchange", STORAGE, Op::AtomicExchange, ATOMICS),
    ("imageAtomicCompSwap", STORAGE, Op::AtomicCompareExchange, ATOMICS),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().map(|row| row.0)
}

pub fn overloads(name: &str, image: Image) -> Option<Overload> {
    // `GL_EXT_gpu_shader4` spells out the sampler's shape, as in `textureSize2D`.
    let is_old_size = name
        .strip_prefix("textureSize")
        .is_some_and(|shape| Some(shape) == old_shape(image).as_deref());
    let name = if is_old_size { "textureSize" } else { name };
    let &(_, _, op, mut gate) =
        FUNCTIONS.iter().find(|row| row.0 == name && row.1.contains(&image.kind))?;
    if is_old_size {
        gate = with(&[EXT_gpu_shader4]);
    }
    let texel = Type::vector(image.texel, 4);
    let mut intrinsic = Intrinsic::Image(op);
    let (result, arguments) = match op {
        Op::ImageQuerySize if image.has_mipmaps() => {
            intrinsic = Intrinsic::Image(Op::ImageQuerySizeLod);
            (Type::vector(Scalar::Int, image.size_components()), vec![Type::INT])
        }
        Op::ImageQuerySize => (Type::vector(Scalar::Int, image.size_components()), vec![]),
        Op::ImageQueryLod | Op::ImageQueryLevels if !image.has_mipmaps() => return None,
        Op::ImageQuerySamples if !image.multisampled => return None,
        Op::ImageQueryLod => {
            (Type::vector(Scalar::Float, 2), vec![Type::vector(Scalar::Float, image.dimensions())])
        }
        Op::ImageQueryLevels | Op::ImageQuerySamples => (Type::INT, vec![]),
        Op::ImageRead => (texel, address(image, &[])),
        Op::ImageSparseRead => (Type::INT, address(image, &[texel])),
        Op::ImageWrite => (Type::Void, address(image, &[texel])),
        _ => {
            gate = match (image.texel, op) {
                (Scalar::Float, Op::AtomicIAdd) => with(&[EXT_shader_atomic_float]),
                (Scalar::Float, Op::AtomicSMin | Op::AtomicSMax) => {
                    with(&[EXT_shader_atomic_float2])
                }
                (Scalar::Float, _) if op != Op::AtomicExchange => return None,
                _ => gate,
            };
            intrinsic = Intrinsic::ImageAtomic(op);
            let values = if op == Op::AtomicCompareExchange { 2 } else { 1 };
            (image.texel.into(), address(image, &vec![image.texel.into(); values]))
        }
    };
    let mut parameters: Vec<_> =
        [Type::Image(image)].into_iter().chain(arguments).map(|ty| (ty, Mode::In)).collect();
    if let (Op::ImageSparseRead, Some(texel)) = (op, parameters.last_mut()) {
        texel.1 = Mode::Out;
    }
    let stages = if op == Op::ImageQueryLod || image.kind == ImageKind::Subpass {
        Stages::FRAG
    } else {
        Stages::all()
    };
    Some(Overload { signature: Rc::new(Signature { result, parameters }), intrinsic, gate, stages })
}

/// The arguments that pick a texel, then `rest`. A cube array's layer and face share one coordinate.
fn address(image: Image, rest: &[Type]) -> Vec<Type> {
    let components = (image.dimensions() + u8::from(image.arrayed)).min(3);
    let coordinate =
        (image.dim != Dim::DimSubpassData).then(|| Type::vector(Scalar::Int, components));
    coordinate
        .into_iter()
        .chain(image.multisampled.then_some(Type::INT))
        .chain(rest.iter().cloned())
        .collect()
}
