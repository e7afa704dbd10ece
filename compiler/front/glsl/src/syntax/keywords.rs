//! Which words are keywords, type names or reserved. That depends on the version and the extensions.

use rspirv::spirv::{Dim, ImageFormat};

use crate::extension::Extension::*;
use crate::language::*;
use crate::scalar::{SCALARS, Scalar};
use crate::types::{Image, ImageKind, Numeric, Type};

#[derive(Clone, Debug)]
pub enum Word {
    Identifier,
    Keyword,
    Type(Type),
    /// Not to be used. With a gate, another version has it as a keyword.
    Reserved(Option<Gate>),
}

const LAYOUT: Gate = since(140, 300).or(&[
    ARB_explicit_attrib_location,
    ARB_compute_shader,
    ARB_conservative_depth,
    ARB_enhanced_layouts,
    ARB_explicit_uniform_location,
    ARB_fragment_coord_conventions,
    ARB_separate_shader_objects,
    ARB_shader_atomic_counters,
    ARB_shader_image_load_store,
    ARB_shader_storage_buffer_object,
    ARB_shading_language_420pack,
    ARB_tessellation_shader,
    ARB_uniform_buffer_object,
    EXT_separate_shader_objects,
]);
const MEMORY: Gate =
    since(420, 310).or(&[ARB_shader_image_load_store, ARB_shader_storage_buffer_object]);

/// Words, where they are keywords, and where they are reserved if they are not keywords.
const KEYWORDS: &[(&str, Gate, Gate)] = &[
    ("const uniform in out inout struct true false", ALWAYS, ALWAYS),
    ("if else for while do break continue return discard", ALWAYS, ALWAYS),
    ("attribute varying", ALWAYS, ALWAYS),
    ("switch default", V130, ALWAYS),
    ("case smooth", V130, ABSENT),
    ("flat", GPU_SHADER4, since(130, 100)),
    (
        "noperspective",
        since(130, NEVER).or(&[NV_shader_noperspective_interpolation, EXT_gpu_shader4]),
        V130,
    ),
    ("centroid", V120.or(&[EXT_gpu_shader4]), ABSENT),
    ("unsigned", with(&[EXT_gpu_shader4]), ALWAYS),
    ("invariant", since(120, 100), ABSENT),
    ("lowp mediump highp precision", since(130, 100), since(120, 100)),
    ("layout", LAYOUT, ABSENT),
    ("patch", TESSELLATION, since(NEVER, 300)),
    ("sample", SAMPLE_INTERPOLATION, since(NEVER, 300)),
    ("precise", GPU_SHADER5, since(NEVER, 310)),
    ("buffer", STORAGE_BLOCKS, ABSENT),
    ("shared", COMPUTE, ABSENT),
    ("coherent restrict readonly writeonly", MEMORY, since(NEVER, 300)),
    ("volatile", MEMORY, ALWAYS),
    ("pervertexEXT", BARYCENTRICS, ABSENT),
    ("pervertexNV", with(&[NV_fragment_shader_barycentric]), ABSENT),
    ("terminateInvocation", with(&[EXT_terminate_invocation]), ABSENT),
    ("demote", DEMOTE, ABSENT),
    ("nonuniformEXT", with(&[EXT_nonuniform_qualifier]), ABSENT),
];

const RESERVED: &[(&str, Gate)] = &[
    (
        "asm class union enum typedef template this goto inline noinline public static extern external",
        ALWAYS,
    ),
    ("interface long short half fixed input output sizeof cast namespace using", ALWAYS),
    ("hvec2 hvec3 hvec4 fvec2 fvec3 fvec4 sampler3DRect", ALWAYS),
    ("superp", since(130, 100)),
    ("common partition active filter", V130),
    ("image1DShadow image2DShadow image1DArrayShadow image2DArrayShadow", V130),
    ("subroutine", since(400, 300)),
    ("resource", since(420, 300)),
];

/// Reserved until GLSL 1.50, after which they are only names of layouts.
const EARLY_RESERVED: [(&str, Gate); 2] = [("packed", ALWAYS), ("row_major", since(130, NEVER))];

const EXTERNAL_SAMPLER: &str = "samplerExternalOES";

const IMAGE_KINDS: [(&str, ImageKind); 4] = [
    ("sampler", ImageKind::Combined),
    ("texture", ImageKind::Texture),
    ("image", ImageKind::Storage),
    ("subpassInput", ImageKind::Subpass),
];
const DIMS: [(&str, Dim); 7] = [
    ("1D", Dim::Dim1D),
    ("2DRect", Dim::DimRect),
    ("2D", Dim::Dim2D),
    ("3D", Dim::Dim3D),
    ("Cube", Dim::DimCube),
    ("Buffer", Dim::DimBuffer),
    ("", Dim::DimSubpassData),
];

/// Other names of the 32- and 64-bit types: the scalar's name, the vector's prefix, and the scalar.
const SIZED_ALIASES: [(&str, &str, Scalar, Gate); 4] = [
    ("int32_t", "i32", Scalar::Int, with(&[EXT_shader_explicit_arithmetic_types_int32])),
    ("uint32_t", "u32", Scalar::Uint, with(&[EXT_shader_explicit_arithmetic_types_int32])),
    ("float32_t", "f32", Scalar::Float, with(&[EXT_shader_explicit_arithmetic_types_float32])),
    ("float64_t", "f64", Scalar::Double, with(&[EXT_shader_explicit_arithmetic_types_float64])),
];

fn lists(words: &str, word: &str) -> bool {
    words.as_bytes().split(|&byte| byte == b' ').any(|listed| listed == word.as_bytes())
}

pub fn classify(word: &str, language: &Language) -> Word {
    let decide = |meaning, gate, reserved| match (language.has(gate), language.has(reserved)) {
        (true, _) => meaning,
        (false, true) => Word::Reserved(Some(gate)),
        (false, false) => Word::Identifier,
    };
    if let Some(&(_, gate, reserved)) = KEYWORDS.iter().find(|row| lists(row.0, word)) {
        decide(Word::Keyword, gate, reserved)
    } else if let Some((ty, gate, reserved)) = builtin_type(word) {
        // A toy that is compiled for Vulkan may still call a variable `sampler`.
        if ty.is_separate() && language.webgl {
            Word::Identifier
        } else {
            decide(Word::Type(ty), gate, reserved)
        }
    } else if RESERVED.iter().any(|row| lists(row.0, word) && language.has(row.1))
        || EARLY_RESERVED
            .iter()
            .any(|row| row.0 == word && language.has(row.1) && !language.since(150, 300))
    {
        Word::Reserved(None)
    } else {
        Word::Identifier
    }
}

/// What it would take for `word` to be a keyword or a type.
pub fn gate_of(word: &str) -> Option<Gate> {
    KEYWORDS
        .iter()
        .find(|row| lists(row.0, word))
        .map(|row| row.1)
        .or_else(|| Some(builtin_type(word)?.1))
}

/// The type with this name, where it exists, and where the name is reserved.
pub fn builtin_type(word: &str) -> Option<(Type, Gate, Gate)> {
    match word {
        "void" => Some((Type::Void, ALWAYS, ALWAYS)),
        "sampler" | "samplerShadow" => Some((Type::Sampler, VULKAN, ABSENT)),
        // `GL_EXT_gpu_shader4` has the type, but calls it `unsigned int`.
        "uint" => Some((Type::UINT, V130, ABSENT)),
        EXTERNAL_SAMPLER => Some((
            Type::Image(Image { external: true, ..parse_image("sampler2D")? }),
            EXTERNAL_SAMPLERS,
            ABSENT,
        )),
        "atomic_uint" => Some((Type::AtomicCounter, ATOMIC_COUNTERS, since(420, 300))),
        _ => numeric_type(word).or_else(|| {
            let image = parse_image(word)?;
            let (gate, reserved) = image_gates(image);
            Some((Type::Image(image), gate, reserved))
        }),
    }
}

fn numeric_type(word: &str) -> Option<(Type, Gate, Gate)> {
    let families = SCALARS.iter().map(|info| (info.name, info.prefix, info.scalar, info.gate));
    families.chain(SIZED_ALIASES).find_map(|(name, prefix, scalar, gate)| {
        let (columns, rows, gate) = match *word.strip_prefix(prefix).unwrap_or_default().as_bytes()
        {
            _ if word == name => (b'1', b'1', gate),
            [b'v', b'e', b'c', rows @ b'2'..=b'4'] => (b'1', rows, gate),
            [b'm', b'a', b't', size @ b'2'..=b'4'] if scalar.is_float() => (size, size, gate),
            [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4']
                if scalar.is_float() =>
            {
                (columns, rows, if prefix.is_empty() { V120 } else { gate })
            }
            _ => return None,
        };
        let reserved = if prefix == "d" && columns == b'1' { ALWAYS } else { ABSENT };
        Some((
            Numeric { scalar, rows: rows - b'0', columns: columns - b'0' }.into(),
            gate,
            reserved,
        ))
    })
}

fn parse_image(word: &str) -> Option<Image> {
    let (texel, kind, rest) =
        [Scalar::Float, Scalar::Int, Scalar::Uint].into_iter().find_map(|texel| {
            let rest = word.strip_prefix(texel.info().prefix)?;
            IMAGE_KINDS
                .iter()
                .find_map(|&(name, kind)| Some((texel, kind, rest.strip_prefix(name)?)))
        })?;
    let (dim, mut rest) =
        DIMS.iter().find_map(|&(name, dim)| Some((dim, rest.strip_prefix(name)?)))?;
    let [multisampled, arrayed, shadow] = ["MS", "Array", "Shadow"].map(|suffix| {
        let after = rest.strip_prefix(suffix);
        rest = after.unwrap_or(rest);
        after.is_some()
    });
    let can_compare = kind == ImageKind::Combined && texel == Scalar::Float && !multisampled;
    let exists = rest.is_empty()
        && (kind == ImageKind::Subpass) == (dim == Dim::DimSubpassData)
        && (!multisampled || matches!(dim, Dim::Dim2D | Dim::DimSubpassData))
        && (!arrayed || matches!(dim, Dim::Dim1D | Dim::Dim2D | Dim::DimCube))
        && (!shadow || (can_compare && !matches!(dim, Dim::Dim3D | Dim::DimBuffer)));
    exists.then_some(Image {
        kind,
        texel,
        dim,
        arrayed,
        multisampled,
        shadow,
        external: false,
        format: ImageFormat::Unknown,
    })
}

pub fn image_name(image: Image) -> String {
    if image.external {
        return EXTERNAL_SAMPLER.to_owned();
    }
    let kind = IMAGE_KINDS.iter().filter(|row| row.1 == image.kind).map(|row| row.0);
    let dim = DIMS.iter().filter(|row| row.1 == image.dim).map(|row| row.0);
    let suffixes = [("MS", image.multisampled), ("Array", image.arrayed), ("Shadow", image.shadow)];
    let suffixes = suffixes.into_iter().filter(|row| row.1).map(|row| row.0);
    [image.texel.info().prefix].into_iter().chain(kind).chain(dim).chain(suffixes).collect()
}

fn image_gates(image: Image) -> (Gate, Gate) {
    let is_float = image.texel == Scalar::Float;
    match (image.kind, image.dim) {
        (ImageKind::Texture | ImageKind::Subpass, _) => (VULKAN, ABSENT),
        (ImageKind::Storage, Dim::Dim1D | Dim::DimRect) => {
            (since(420, NEVER).or(&[ARB_shader_image_load_store]), V130)
        }
        (ImageKind::Storage, _) => (IMAGES, V130),
        _ if image.multisampled && image.arrayed => (
            since(150, 320)
                .or(&[ARB_texture_multisample, OES_texture_storage_multisample_2d_array]),
            since(150, 300),
        ),
        _ if image.multisampled => {
            (since(150, 310).or(&[ARB_texture_multisample]), since(150, 300))
        }
        (_, Dim::DimBuffer) => (since(140, 320).or(&[EXT_texture_buffer, EXT_gpu_shader4]), V130),
        (_, Dim::DimRect) if is_float => (since(140, NEVER).or(&[ARB_texture_rectangle]), ALWAYS),
        (_, Dim::DimRect) => (since(140, NEVER).or(&[EXT_gpu_shader4]), since(140, 300)),
        (_, Dim::DimCube) if image.arrayed => (CUBE_ARRAYS, since(400, 310)),
        (_, Dim::Dim1D) if !is_float => (since(130, NEVER).or(&[EXT_gpu_shader4]), V130),
        _ if !is_float => (GPU_SHADER4, V130),
        (_, Dim::Dim1D) if image.arrayed => {
            (since(130, NEVER).or(&[EXT_texture_array, EXT_gpu_shader4]), V130)
        }
        (_, Dim::Dim1D) => (DESKTOP, ALWAYS),
        _ if image.arrayed => (V130.or(&[EXT_texture_array, EXT_gpu_shader4]), V130),
        (_, Dim::DimCube) if image.shadow => (GPU_SHADER4, V130),
        _ if image.shadow => (since(110, 300).or(&[EXT_shadow_samplers]), ALWAYS),
        (_, Dim::Dim3D) => (since(110, 300).or(&[OES_texture_3D]), ALWAYS),
        _ => (ALWAYS, ALWAYS),
    }
}
