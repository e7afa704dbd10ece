//! The functions that query textures and images, and those that read and write images.

use std::rc::Rc;

use hir::{Image, ImageKind, Intrinsic, Mode, Scalar, Signature, Type};
use rspirv::spirv::{Dim, Op};

use super::overload::{Overload, Stages};
use super::textures::old_shape;
use crate::extension::Extension::*;
use crate::gate::*;

const SAMPLES: Gate = since(450, NEVER).or(&[ARB_shader_texture_image_samples]);
const ATOMICS: Gate = since(420, 320).or(&[ARB_shader_image_load_store, OES_shader_image_atomic]);
/// Its functions take a mip level after the coordinate.
const LEVELS: Gate = with(&[AMD_shader_image_load_store_lod]);
const FRAGMENT_MASK: Gate = with(&[AMD_shader_fragment_mask]);

const READ_ONLY: &[ImageKind] = &[ImageKind::Combined, ImageKind::Subpass];
const SAMPLED: &[ImageKind] = &[ImageKind::Combined, ImageKind::Texture];
const STORAGE: &[ImageKind] = &[ImageKind::Storage];

/// Each name, the kinds of image that it takes, and its instruction.
const FUNCTIONS: &[(&str, &[ImageKind], Op, Gate)] = &[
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
    ("imageLoadLodAMD", STORAGE, Op::ImageRead, LEVELS),
    ("sparseImageLoadLodAMD", STORAGE, Op::ImageSparseRead, LEVELS),
    ("imageStoreLodAMD", STORAGE, Op::ImageWrite, LEVELS),
    ("fragmentMaskFetchAMD", READ_ONLY, Op::FragmentMaskFetchAMD, FRAGMENT_MASK),
    ("fragmentFetchAMD", READ_ONLY, Op::FragmentFetchAMD, FRAGMENT_MASK),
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
    FUNCTIONS.iter().map(|&(name, ..)| name)
}

/// The function `name` for this type of image, if there is one.
pub fn overload(name: &str, image: Image) -> Option<Overload> {
    let (op, mut gate) = find(name, image)?;
    let texel = Type::vector(image.texel, 4);
    let size = Type::vector(Scalar::Int, image.size_components());
    let mut intrinsic = Intrinsic::Image(op);
    let mut parameters = vec![(Type::Image(image), Mode::In)];
    let has_level = name.ends_with("LodAMD");
    if has_level && !(Image { kind: ImageKind::Texture, ..image }).has_mipmaps() {
        return None;
    }
    let add_address = |parameters: &mut Vec<(Type, Mode)>, image: Image| {
        add_coordinate(parameters, image);
        if image.multisampled || has_level {
            parameters.push((Type::INT, Mode::In));
        }
    };
    let result = match op {
        Op::FragmentMaskFetchAMD | Op::FragmentFetchAMD if !image.multisampled => return None,
        Op::FragmentMaskFetchAMD => {
            add_coordinate(&mut parameters, image);
            Scalar::Uint.into()
        }
        Op::FragmentFetchAMD => {
            add_coordinate(&mut parameters, image);
            parameters.push((Scalar::Uint.into(), Mode::In));
            texel
        }
        Op::ImageQuerySize if image.has_mipmaps() => {
            intrinsic = Intrinsic::Image(Op::ImageQuerySizeLod);
            parameters.push((Type::INT, Mode::In));
            size
        }
        Op::ImageQuerySize => size,
        Op::ImageQueryLod | Op::ImageQueryLevels if !image.has_mipmaps() => return None,
        Op::ImageQuerySamples if !image.multisampled => return None,
        Op::ImageQueryLod => {
            parameters.push((Type::vector(Scalar::Float, image.dimensions()), Mode::In));
            Type::vector(Scalar::Float, 2)
        }
        Op::ImageQueryLevels | Op::ImageQuerySamples => Type::INT,
        Op::ImageRead => {
            add_address(&mut parameters, image);
            texel
        }
        Op::ImageSparseRead => {
            add_address(&mut parameters, image);
            parameters.push((texel, Mode::Out));
            Type::INT
        }
        Op::ImageWrite => {
            add_address(&mut parameters, image);
            parameters.push((texel, Mode::In));
            Type::Void
        }
        atomic => {
            if image.texel == Scalar::Float {
                gate = float_atomic_gate(atomic)?;
            }
            intrinsic = Intrinsic::ImageAtomic(atomic);
            add_address(&mut parameters, image);
            let values = if atomic == Op::AtomicCompareExchange { 2 } else { 1 };
            parameters.extend(std::iter::repeat_n((image.texel.into(), Mode::In), values));
            image.texel.into()
        }
    };
    let needs_fragment = op == Op::ImageQueryLod || image.kind == ImageKind::Subpass;
    let stages = if needs_fragment { Stages::FRAG } else { Stages::all() };
    Some(Overload { signature: Rc::new(Signature { result, parameters }), intrinsic, gate, stages })
}

fn find(name: &str, image: Image) -> Option<(Op, Gate)> {
    // `GL_EXT_gpu_shader4` spells out the sampler's shape, as in `textureSize2D`.
    if let Some(shape) = name.strip_prefix("textureSize")
        && old_shape(image).is_some_and(|own| own == shape)
    {
        return Some((Op::ImageQuerySize, SHADER4_ONLY));
    }
    let &(_, kinds, op, gate) = FUNCTIONS.iter().find(|&&(known, ..)| known == name)?;
    kinds.contains(&image.kind).then_some((op, gate))
}

/// Where this atomic works on an image of floats, if it does anywhere.
fn float_atomic_gate(op: Op) -> Option<Gate> {
    match op {
        Op::AtomicExchange => Some(ATOMICS),
        Op::AtomicIAdd => Some(with(&[EXT_shader_atomic_float])),
        Op::AtomicSMin | Op::AtomicSMax => Some(with(&[EXT_shader_atomic_float2])),
        _ => None,
    }
}

fn add_coordinate(parameters: &mut Vec<(Type, Mode)>, image: Image) {
    if image.dim != Dim::DimSubpassData {
        // A cube array's layer and face share one coordinate.
        let coordinates = image.coordinates().min(3);
        parameters.push((Type::vector(Scalar::Int, coordinates), Mode::In));
    }
}
