//! The texture functions. A name is read as a set of features, as `textureProjLod` is projective
//! and takes a level. The signatures follow from those and from the sampler's type.

use std::rc::Rc;

use core_pipeline::Stage;
use hir::{Image, ImageKind, Intrinsic, Length, Mode, Sampling, Scalar, Signature, Type};
use rspirv::spirv::Dim;

use super::overload::{Overload, Stages};
use crate::extension::Extension::*;
use crate::gate::*;
use crate::language::Language;
use crate::type_names::spell;

const STEMS: [(&str, Sampling); 4] = [
    ("texture", Sampling::empty()),
    ("texelFetch", Sampling::FETCH),
    ("sparseTexture", Sampling::SPARSE),
    ("sparseTexelFetch", Sampling::SPARSE.union(Sampling::FETCH)),
];

/// What may follow a stem or an old name such as `texture2D`, in this order.
const SUFFIXES: [(&str, Sampling); 7] = [
    ("Gather", Sampling::GATHER),
    ("Proj", Sampling::PROJECT),
    ("Lod", Sampling::LOD),
    ("Grad", Sampling::GRAD),
    ("Offsets", Sampling::OFFSETS),
    ("Offset", Sampling::OFFSET),
    ("Clamp", Sampling::CLAMP),
];

/// The names that do not spell out the sampler's type.
const MODERN_NAMES: &str = "texture textureProj textureLod textureOffset textureProjOffset \
    textureLodOffset textureProjLod textureProjLodOffset textureGrad textureGradOffset \
    textureProjGrad textureProjGradOffset texelFetch texelFetchOffset textureGather \
    textureGatherOffset textureGatherOffsets textureClampARB textureOffsetClampARB \
    textureGradClampARB textureGradOffsetClampARB sparseTextureARB sparseTextureLodARB \
    sparseTextureOffsetARB sparseTextureLodOffsetARB sparseTextureGradARB \
    sparseTextureGradOffsetARB sparseTexelFetchARB sparseTexelFetchOffsetARB \
    sparseTextureGatherARB sparseTextureGatherOffsetARB sparseTextureGatherOffsetsARB \
    sparseTextureClampARB sparseTextureOffsetClampARB sparseTextureGradClampARB \
    sparseTextureGradOffsetClampARB textureGatherLodAMD textureGatherLodOffsetAMD \
    textureGatherLodOffsetsAMD sparseTextureGatherLodAMD sparseTextureGatherLodOffsetAMD \
    sparseTextureGatherLodOffsetsAMD";
/// The old names that are worth suggesting for a misspelt one.
const COMMON_OLD_NAMES: &str =
    "texture1D texture2D texture2DLod texture2DProj texture3D textureCube shadow2D";

const FULL_GATHER: Gate = since(400, 310).or(&[ARB_gpu_shader5]);
const GATHER_LEVEL: Gate = with(&[AMD_texture_gather_bias_lod]);
const SHADOW_LOD: Gate = with(&[EXT_texture_shadow_lod]);

pub fn names() -> impl Iterator<Item = &'static str> {
    MODERN_NAMES.split(' ').chain(COMMON_OLD_NAMES.split(' '))
}

pub fn overloads(name: &str, image: Image, language: &Language, stage: Stage) -> Vec<Overload> {
    let modern = parse_modern(name, image);
    let Some((mut features, gate)) = modern.or_else(|| parse_legacy(name, image, stage)) else {
        return Vec::new();
    };
    if !exists(features, image) {
        return Vec::new();
    }
    // Some arguments follow from the type, and are not in the name.
    if features.contains(Sampling::FETCH) {
        features.set(Sampling::LOD, image.has_mipmaps());
        features.set(Sampling::SAMPLE, image.multisampled);
    }
    let gathers = features.contains(Sampling::GATHER);
    let fills_vector = image.coordinates() == 4;
    features.set(Sampling::REFERENCE, image.shadow && (gathers || fills_vector));

    // Desktop GLSL's old `shadow2D` and its like give a whole colour.
    let gives_scalar = image.shadow && !gathers && (modern.is_some() || language.is_es());
    let texel = Type::vector(image.texel, if gives_scalar { 1 } else { 4 });
    let mut overloads = Vec::new();
    let mut add = |features, gate, stages| {
        for coordinates in coordinate_counts(features, image) {
            let signature = Rc::new(signature(features, image, coordinates, &texel, language));
            let intrinsic = Intrinsic::Sample(features);
            overloads.push(Overload { signature, intrinsic, gate, stages });
        }
    };
    add(features, gate, Stages::all());
    // A gather may take a component last, and a lookup that chooses its own level a bias.
    let has_given_level = features.intersects(Sampling::LOD | Sampling::GRAD | Sampling::FETCH);
    if gathers {
        if !image.shadow && language.has(gate) {
            add(features | Sampling::COMPONENT, FULL_GATHER, Stages::all());
            if !has_given_level && image.has_mipmaps() {
                add(features | Sampling::COMPONENT | Sampling::BIAS, GATHER_LEVEL, Stages::FRAG);
            }
        }
    } else if !has_given_level && image.has_mipmaps() {
        let is_layered_shadow = image.shadow && image.arrayed && image.dim != Dim::Dim1D;
        let gate = if is_layered_shadow && language.has(gate) { SHADOW_LOD } else { gate };
        add(features | Sampling::BIAS, gate, Stages::FRAG);
    }
    overloads
}

/// The features that `text` names, and what is left of it.
fn parse_suffixes(mut text: &str) -> (Sampling, &str) {
    let mut features = Sampling::empty();
    for (suffix, feature) in SUFFIXES {
        if let Some(rest) = text.strip_prefix(suffix) {
            features |= feature;
            text = rest;
        }
    }
    (features, text)
}

fn parse_modern(name: &str, image: Image) -> Option<(Sampling, Gate)> {
    if !MODERN_NAMES.split(' ').any(|known| known == name) {
        return None;
    }
    let &(stem, of_stem) = STEMS.iter().find(|(stem, _)| name.starts_with(stem))?;
    let (of_suffixes, _vendor) = parse_suffixes(&name[stem.len()..]);
    let features = of_stem | of_suffixes;
    let gate = if features.contains(Sampling::GATHER | Sampling::LOD) {
        GATHER_LEVEL
    } else if features.contains(Sampling::CLAMP) {
        with(&[ARB_sparse_texture_clamp])
    } else if features.contains(Sampling::SPARSE) {
        with(&[ARB_sparse_texture2])
    } else if features.contains(Sampling::OFFSETS) {
        GPU_SHADER5
    } else if features.contains(Sampling::GATHER) && (image.shadow || image.dim == Dim::DimRect) {
        FULL_GATHER
    } else if features.contains(Sampling::GATHER) {
        FULL_GATHER.or(&[ARB_gpu_shader5, ARB_texture_gather])
    } else if features.contains(Sampling::LOD) && has_many_coordinates(image) {
        SHADOW_LOD
    } else if image.kind == ImageKind::Texture && image.dim != Dim::DimBuffer {
        with(&[EXT_samplerless_texture_functions])
    } else {
        V130
    };
    Some((features, gate))
}

/// How the old functions spell a sampler's type: `2DArray` for `isampler2DArray`.
pub fn old_shape(image: Image) -> Option<String> {
    if image.multisampled || (image.dim == Dim::DimCube && image.arrayed) {
        return None;
    }
    let plain = Image { shadow: false, external: false, texel: Scalar::Float, ..image };
    spell(&Type::Image(plain)).strip_prefix("sampler").map(str::to_owned)
}

/// Names such as `shadow2DProjLod` and `texelFetch2D`, which spell out the sampler's type.
fn parse_legacy(name: &str, image: Image, stage: Stage) -> Option<(Sampling, Gate)> {
    let shape = old_shape(image)?;
    if let Some(rest) = name.strip_prefix("texelFetch") {
        return match rest.strip_prefix(&shape)? {
            "" => Some((Sampling::FETCH, SHADER4_ONLY)),
            "Offset" => Some((Sampling::FETCH | Sampling::OFFSET, SHADER4_ONLY)),
            _ => None,
        };
    }
    let stem = if image.shadow { "shadow" } else { "texture" };
    let (features, vendor) = parse_suffixes(name.strip_prefix(stem)?.strip_prefix(&shape)?);
    let is_too_new = features.intersects(Sampling::GATHER | Sampling::OFFSETS | Sampling::CLAMP)
        || features.contains(Sampling::LOD | Sampling::GRAD)
        || (features.contains(Sampling::LOD) && has_many_coordinates(image));
    if is_too_new {
        return None;
    }
    let is_shader4_type =
        image.texel != Scalar::Float || (image.dim == Dim::DimCube && image.shadow);
    let gate = match (features - Sampling::PROJECT, vendor) {
        (rest, "") if is_shader4_type || rest.intersects(Sampling::GRAD | Sampling::OFFSET) => {
            SHADER4_ONLY
        }
        _ if is_shader4_type => return None,
        (Sampling::GRAD, "ARB") if !image.arrayed => with(&[ARB_shader_texture_lod]),
        (Sampling::GRAD | Sampling::LOD, "EXT") if !image.arrayed => {
            with(&[EXT_shader_texture_lod])
        }
        (rest, "EXT") if rest.is_empty() && image.shadow => with(&[EXT_shadow_samplers]),
        (_, "") if image.arrayed => with(&[EXT_texture_array, EXT_gpu_shader4]),
        // At first only a vertex shader could give a level.
        (Sampling::LOD, "") if stage != Stage::Vertex => {
            V130.or(&[ARB_shader_texture_lod, EXT_gpu_shader4]).only(Scope::Legacy)
        }
        (_, "") if image.dim == Dim::DimRect => DESKTOP.only(Scope::OpenGl),
        (_, "") if image.external => EXTERNAL_SAMPLERS,
        (_, "") => LEGACY,
        _ => return None,
    };
    Some((features, gate))
}

/// With the depth to compare, such a lookup has four coordinates or more, and core GLSL gives it no
/// explicit level.
fn has_many_coordinates(image: Image) -> bool {
    image.shadow && image.coordinates() >= 3
}

/// Whether the specification has this lookup for this type.
fn exists(features: Sampling, image: Image) -> bool {
    let is_cube = image.dim == Dim::DimCube;
    let can_filter = !image.multisampled && image.dim != Dim::DimBuffer;
    let allows = |feature| match feature {
        Sampling::PROJECT => !is_cube && !image.arrayed,
        Sampling::FETCH => {
            !is_cube
                && !image.shadow
                && matches!(image.kind, ImageKind::Combined | ImageKind::Texture)
        }
        _ if image.external => false,
        Sampling::GATHER => matches!(image.dim, Dim::Dim2D | Dim::DimRect | Dim::DimCube),
        Sampling::LOD if features.contains(Sampling::SPARSE) && has_many_coordinates(image) => {
            false
        }
        Sampling::LOD if features.contains(Sampling::GATHER) && image.shadow => false,
        Sampling::LOD | Sampling::CLAMP => image.has_mipmaps(),
        Sampling::GRAD => !(is_cube && image.arrayed && image.shadow),
        Sampling::OFFSET | Sampling::OFFSETS => !is_cube && can_filter,
        Sampling::SPARSE => !matches!(image.dim, Dim::Dim1D | Dim::DimBuffer),
        _ => true,
    };
    let can_sample = image.kind == ImageKind::Combined && can_filter;
    (can_sample || features.contains(Sampling::FETCH)) && features.iter().all(allows)
}

/// The sizes that the coordinate argument may have, with the depth and the divisor in it.
fn coordinate_counts(features: Sampling, image: Image) -> Vec<u8> {
    let coordinates = image.coordinates();
    let projects = features.contains(Sampling::PROJECT);
    let has_depth = image.shadow && !features.contains(Sampling::REFERENCE);
    match (projects, has_depth) {
        (true, false) if coordinates < 3 => vec![coordinates + 1, 4],
        (true, _) => vec![4],
        (false, true) => vec![(coordinates + 1).max(3)],
        (false, false) => vec![coordinates],
    }
}

fn signature(
    features: Sampling,
    image: Image,
    coordinates: u8,
    texel: &Type,
    language: &Language,
) -> Signature {
    let address = if features.contains(Sampling::FETCH) { Scalar::Int } else { Scalar::Float };
    let offset = Type::vector(Scalar::Int, image.dimensions());
    let may_vary_offset = (features.contains(Sampling::GATHER) && language.has(GPU_SHADER5))
        || language.has(with(&[EXT_texture_offset_non_const]));
    let offset_mode = if may_vary_offset { Mode::In } else { Mode::Constant };
    let gradient = Type::vector(Scalar::Float, image.dimensions());
    let optional = [
        (Sampling::REFERENCE, Type::FLOAT, Mode::In),
        (Sampling::LOD, address.into(), Mode::In),
        (Sampling::SAMPLE, Type::INT, Mode::In),
        (Sampling::GRAD, gradient.clone(), Mode::In),
        (Sampling::GRAD, gradient, Mode::In),
        (Sampling::OFFSET, offset.clone(), offset_mode),
        (Sampling::OFFSETS, offset.array(Length::Fixed(4)), Mode::Constant),
        (Sampling::CLAMP, Type::FLOAT, Mode::In),
        (Sampling::SPARSE, texel.clone(), Mode::Out),
        (Sampling::COMPONENT, Type::INT, Mode::Constant),
        (Sampling::BIAS, Type::FLOAT, Mode::In),
    ];
    let mut parameters =
        vec![(Type::Image(image), Mode::In), (Type::vector(address, coordinates), Mode::In)];
    for (feature, ty, mode) in optional {
        if features.contains(feature) {
            parameters.push((ty, mode));
        }
    }
    let result = if features.contains(Sampling::SPARSE) { Type::INT } else { texel.clone() };
    Signature { result, parameters }
}
