//! The texture functions. Their signatures follow from the function's features and the sampler's type.

use std::rc::Rc;

use core_pipeline::Stage;
use rspirv::spirv::Dim;

use super::intrinsic::Intrinsic;
use super::{Overload, Stages};
use crate::extension::Extension::*;
use crate::hir::{Mode, Signature};
use crate::language::*;
use crate::scalar::Scalar;
use crate::types::{Image, ImageKind, Length, Type};

bitflags::bitflags! {
    /// The features of a texture lookup. Those with an argument are in the order of the arguments.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Sampling: u16 {
        const PROJECT = 1;
        const FETCH = 1 << 1;
        const GATHER = 1 << 2;
        /// The depth to compare with is an argument of its own, not a part of the coordinate.
        const REFERENCE = 1 << 3;
        const LOD = 1 << 4;
        const SAMPLE = 1 << 5;
        const GRAD = 1 << 6;
        const OFFSET = 1 << 7;
        const OFFSETS = 1 << 8;
        const CLAMP = 1 << 9;
        const SPARSE = 1 << 10;
        const BIAS = 1 << 11;
        const COMPONENT = 1 << 12;
    }
}

use Sampling as S;

/// What may follow `texture`, `sparseTexture` or an old name such as `texture2D`.
const SUFFIXES: [(&str, Sampling); 7] = [
    ("Gather", S::GATHER),
    ("Proj", S::PROJECT),
    ("Lod", S::LOD),
    ("Grad", S::GRAD),
    ("Offsets", S::OFFSETS),
    ("Offset", S::OFFSET),
    ("Clamp", S::CLAMP),
];

const MODERN_NAMES: &str = "texture textureProj textureLod textureOffset textureProjOffset textureLodOffset textureProjLod \
    textureProjLodOffset textureGrad textureGradOffset textureProjGrad textureProjGradOffset texelFetch texelFetchOffset \
    textureGather textureGatherOffset textureGatherOffsets textureClampARB textureOffsetClampARB textureGradClampARB \
    textureGradOffsetClampARB sparseTextureARB sparseTextureLodARB sparseTextureOffsetARB sparseTextureLodOffsetARB \
    sparseTextureGradARB sparseTextureGradOffsetARB sparseTexelFetchARB sparseTexelFetchOffsetARB sparseTextureGatherARB \
    sparseTextureGatherOffsetARB sparseTextureGatherOffsetsARB sparseTextureClampARB sparseTextureOffsetClampARB \
    sparseTextureGradClampARB sparseTextureGradOffsetClampARB";
const STEMS: [(&str, Sampling); 4] = [
    ("texture", S::empty()),
    ("texelFetch", S::FETCH),
    ("sparseTexture", S::SPARSE),
    ("sparseTexelFetch", S::SPARSE.union(S::FETCH)),
];
const SHADER4_ONLY: Gate = with(&[EXT_gpu_shader4]);
const FULL_GATHER: Gate = since(400, 310).or(&[ARB_gpu_shader5]);

pub fn names() -> impl Iterator<Item = &'static str> {
    let old = [
        "texture1D",
        "texture2D",
        "texture2DLod",
        "texture2DProj",
        "texture3D",
        "textureCube",
        "shadow2D",
    ];
    MODERN_NAMES.split(' ').chain(old)
}

/// The features that `text` names, and what is left of it.
fn parse_suffixes(mut text: &str) -> (Sampling, &str) {
    let mut features = S::empty();
    for (suffix, feature) in SUFFIXES {
        if let Some(rest) = text.strip_prefix(suffix) {
            (features, text) = (features | feature, rest);
        }
    }
    (features, text)
}

fn parse_modern(name: &str, image: Image) -> Option<(Sampling, Gate)> {
    MODERN_NAMES.split(' ').find(|known| *known == name)?;
    let features = STEMS.iter().find_map(|&(stem, features)| {
        Some(features | parse_suffixes(name.strip_prefix(stem)?).0)
    })?;
    let gate = if features.contains(S::CLAMP) {
        with(&[ARB_sparse_texture_clamp])
    } else if features.contains(S::SPARSE) {
        with(&[ARB_sparse_texture2])
    } else if features.contains(S::OFFSETS) {
        GPU_SHADER5
    } else if features.contains(S::GATHER) && (image.shadow || image.dim == Dim::DimRect) {
        FULL_GATHER
    } else if features.contains(S::GATHER) {
        FULL_GATHER.or(&[ARB_gpu_shader5, ARB_texture_gather])
    } else if features.contains(S::LOD) && has_many_coordinates(image) {
        with(&[EXT_texture_shadow_lod])
    } else if image.kind == ImageKind::Texture && image.dim != Dim::DimBuffer {
        with(&[EXT_samplerless_texture_functions])
    } else {
        V130
    };
    Some((features, gate))
}

/// How the old functions spell a sampler's type: `2DArray` for `isampler2DArray`.
pub fn old_shape(image: Image) -> Option<String> {
    let name = Type::Image(Image { shadow: false, external: false, texel: Scalar::Float, ..image })
        .to_string();
    let has_old_name = !image.multisampled && (image.dim != Dim::DimCube || !image.arrayed);
    name.strip_prefix("sampler").filter(|_| has_old_name).map(str::to_owned)
}

/// Names such as `shadow2DProjLod` and `texelFetch2D`, which spell out the sampler's type.
fn parse_legacy(name: &str, image: Image, stage: Stage) -> Option<(Sampling, Gate)> {
    let shape = old_shape(image)?;
    let stem = if image.shadow { "shadow" } else { "texture" };
    let (features, vendor) = match name.strip_prefix("texelFetch") {
        Some(rest) => {
            let (features, vendor) = parse_suffixes(rest.strip_prefix(&shape)?);
            return (S::OFFSET.contains(features) && vendor.is_empty())
                .then_some((features | S::FETCH, SHADER4_ONLY));
        }
        None => parse_suffixes(name.strip_prefix(stem)?.strip_prefix(&shape)?),
    };
    let is_cube_shadow = image.dim == Dim::DimCube && image.shadow;
    let is_new_type = image.texel != Scalar::Float || is_cube_shadow;
    let gate = match (features - S::PROJECT, vendor) {
        _ if features.intersects(S::GATHER | S::OFFSETS | S::CLAMP)
            || features.contains(S::LOD | S::GRAD) =>
        {
            return None;
        }
        _ if features.contains(S::LOD) && has_many_coordinates(image) => return None,
        (rest, "") if is_new_type || rest.intersects(S::GRAD | S::OFFSET) => SHADER4_ONLY,
        _ if is_new_type => return None,
        (S::GRAD, "ARB") if !image.arrayed => with(&[ARB_shader_texture_lod]),
        (S::GRAD | S::LOD, "EXT") if !image.arrayed => with(&[EXT_shader_texture_lod]),
        (rest, "EXT") if rest.is_empty() && image.shadow => with(&[EXT_shadow_samplers]),
        (_, "") if image.arrayed => with(&[EXT_texture_array, EXT_gpu_shader4]),
        (S::LOD, "") if stage != Stage::Vertex => {
            V130.or(&[ARB_shader_texture_lod, EXT_gpu_shader4]).only(Scope::Legacy)
        }
        (_, "") if image.dim == Dim::DimRect => DESKTOP.only(Scope::OpenGl),
        (_, "") if image.external => EXTERNAL_SAMPLERS,
        (_, "") => LEGACY,
        _ => return None,
    };
    Some((features, gate))
}

/// With the depth to compare, such a lookup has four coordinates or more, and core GLSL gives it no explicit level.
fn has_many_coordinates(image: Image) -> bool {
    image.shadow && image.dimensions() + u8::from(image.arrayed) >= 3
}

/// Whether the specification has this lookup for this type.
fn exists(features: Sampling, image: Image) -> bool {
    let (has, cube) = (|feature| features.intersects(feature), image.dim == Dim::DimCube);
    let excluded = [
        !has(S::FETCH)
            && (image.kind != ImageKind::Combined
                || image.multisampled
                || image.dim == Dim::DimBuffer),
        has(S::FETCH)
            && (cube
                || image.shadow
                || matches!(image.kind, ImageKind::Storage | ImageKind::Subpass)),
        has(S::GATHER) && !matches!(image.dim, Dim::Dim2D | Dim::DimRect | Dim::DimCube),
        has(S::PROJECT) && (cube || image.arrayed),
        has(S::LOD) && (!image.has_mipmaps() || has(S::SPARSE) && has_many_coordinates(image)),
        has(S::GRAD) && cube && image.arrayed && image.shadow,
        has(S::OFFSET | S::OFFSETS) && (cube || image.multisampled || image.dim == Dim::DimBuffer),
        has(S::SPARSE) && matches!(image.dim, Dim::Dim1D | Dim::DimBuffer),
        has(S::CLAMP) && !image.has_mipmaps(),
        image.external && has(!(S::PROJECT | S::FETCH)),
    ];
    !excluded.contains(&true)
}

pub fn overloads(name: &str, image: Image, language: &Language, stage: Stage) -> Vec<Overload> {
    let modern = parse_modern(name, image);
    let Some((mut features, gate)) =
        modern.or_else(|| parse_legacy(name, image, stage)).filter(|it| exists(it.0, image))
    else {
        return Vec::new();
    };
    let layered = image.dimensions() + u8::from(image.arrayed);
    if features.contains(S::FETCH) {
        features.set(S::LOD, image.has_mipmaps());
        features.set(S::SAMPLE, image.multisampled);
    }
    features.set(S::REFERENCE, image.shadow && (features.contains(S::GATHER) || layered == 4));

    let mut forms = vec![(features, gate, Stages::all())];
    if features.contains(S::GATHER) {
        forms.extend((!image.shadow && language.has(gate)).then_some((
            features | S::COMPONENT,
            FULL_GATHER,
            Stages::all(),
        )));
    } else if !features.intersects(S::LOD | S::GRAD | S::FETCH) && image.has_mipmaps() {
        let shadow_layers = image.shadow && image.arrayed && image.dim != Dim::Dim1D;
        let gate = if shadow_layers && language.has(gate) {
            with(&[EXT_texture_shadow_lod])
        } else {
            gate
        };
        forms.push((features | S::BIAS, gate, Stages::FRAG));
    }
    let gives_scalar =
        image.shadow && (modern.is_some() || language.is_es()) && !features.contains(S::GATHER);
    let texel = Type::vector(image.texel, if gives_scalar { 1 } else { 4 });
    let mut overloads = Vec::new();
    for (features, gate, stages) in forms {
        for coordinates in coordinate_counts(features, image) {
            let signature = Rc::new(signature(features, image, coordinates, &texel, language));
            overloads.push(Overload {
                signature,
                intrinsic: Intrinsic::Sample(features),
                gate,
                stages,
            });
        }
    }
    overloads
}

fn coordinate_counts(features: Sampling, image: Image) -> Vec<u8> {
    let layered = image.dimensions() + u8::from(image.arrayed);
    match (features.contains(S::PROJECT), image.shadow && !features.contains(S::REFERENCE)) {
        (true, false) if layered < 3 => vec![layered + 1, 4],
        (true, _) => vec![4],
        (false, true) => vec![(layered + 1).max(3)],
        (false, false) => vec![layered],
    }
}

fn signature(
    features: Sampling,
    image: Image,
    coordinates: u8,
    texel: &Type,
    language: &Language,
) -> Signature {
    let address = if features.contains(S::FETCH) { Scalar::Int } else { Scalar::Float };
    let offset = Type::vector(Scalar::Int, image.dimensions());
    let offset_mode = if features.contains(S::GATHER) && language.has(GPU_SHADER5) {
        Mode::In
    } else {
        Mode::Constant
    };
    let gradient = Type::vector(Scalar::Float, image.dimensions());
    let optional = [
        (S::REFERENCE, Type::FLOAT, Mode::In),
        (S::LOD, address.into(), Mode::In),
        (S::SAMPLE, Type::INT, Mode::In),
        (S::GRAD, gradient.clone(), Mode::In),
        (S::GRAD, gradient, Mode::In),
        (S::OFFSET, offset.clone(), offset_mode),
        (S::OFFSETS, offset.array(Length::Fixed(4)), Mode::Constant),
        (S::CLAMP, Type::FLOAT, Mode::In),
        (S::SPARSE, texel.clone(), Mode::Out),
        (S::BIAS, Type::FLOAT, Mode::In),
        (S::COMPONENT, Type::INT, Mode::Constant),
    ];
    let mut parameters =
        vec![(Type::Image(image), Mode::In), (Type::vector(address, coordinates), Mode::In)];
    parameters.extend(
        optional.into_iter().filter(|row| features.contains(row.0)).map(|row| (row.1, row.2)),
    );
    Signature {
        result: if features.contains(S::SPARSE) { Type::INT } else { texel.clone() },
        parameters,
    }
}
