//! GLSL's names for types, in both directions: from a word to its type, and from a type to what a
//! message calls it.
//!
//! The names are not listed but put together, as `u` + `sampler` + `2D` + `MS` + `Array` is.

use hir::{Image, ImageKind, Numeric, Scalar, Type};
use rspirv::spirv::{Dim, ImageFormat};

use crate::extension::Extension::*;
use crate::gate::*;

/// The names of a scalar and of its vectors and matrices.
#[derive(Clone, Copy)]
struct Family {
    scalar: Scalar,
    name: &'static str,
    /// What comes before `vec` and `mat`.
    prefix: &'static str,
    gate: Gate,
}

const fn family(scalar: Scalar, name: &'static str, prefix: &'static str, gate: Gate) -> Family {
    Family { scalar, name, prefix, gate }
}

const INT8: Gate = with(&[EXT_shader_explicit_arithmetic_types_int8, EXT_shader_8bit_storage]);
const INT16: Gate = with(&[EXT_shader_explicit_arithmetic_types_int16, EXT_shader_16bit_storage]);
const INT32: Gate = with(&[EXT_shader_explicit_arithmetic_types_int32]);
const INT64: Gate = with(&[EXT_shader_explicit_arithmetic_types_int64, ARB_shader_ballot]);
const HALF: Gate = with(&[EXT_shader_explicit_arithmetic_types_float16, EXT_shader_16bit_storage]);
const FLOAT32: Gate = with(&[EXT_shader_explicit_arithmetic_types_float32]);
const FLOAT64: Gate = with(&[EXT_shader_explicit_arithmetic_types_float64]);

/// In the order of [`Scalar`], and then the second names of some.
static FAMILIES: [Family; 16] = [
    family(Scalar::Bool, "bool", "b", ALWAYS),
    family(Scalar::Int8, "int8_t", "i8", INT8),
    family(Scalar::Uint8, "uint8_t", "u8", INT8),
    family(Scalar::Int16, "int16_t", "i16", INT16),
    family(Scalar::Uint16, "uint16_t", "u16", INT16),
    family(Scalar::Int, "int", "i", ALWAYS),
    family(Scalar::Uint, "uint", "u", GPU_SHADER4),
    family(Scalar::Int64, "int64_t", "i64", INT64),
    family(Scalar::Uint64, "uint64_t", "u64", INT64),
    family(Scalar::Half, "float16_t", "f16", HALF),
    family(Scalar::Float, "float", "", ALWAYS),
    family(Scalar::Double, "double", "d", DOUBLE),
    family(Scalar::Int, "int32_t", "i32", INT32),
    family(Scalar::Uint, "uint32_t", "u32", INT32),
    family(Scalar::Float, "float32_t", "f32", FLOAT32),
    family(Scalar::Double, "float64_t", "f64", FLOAT64),
];

const EXTERNAL_SAMPLER: &str = "samplerExternalOES";

const TEXELS: [Scalar; 5] =
    [Scalar::Float, Scalar::Int, Scalar::Uint, Scalar::Int64, Scalar::Uint64];

const IMAGE_KINDS: [(&str, ImageKind); 4] = [
    ("sampler", ImageKind::Combined),
    ("texture", ImageKind::Texture),
    ("image", ImageKind::Storage),
    ("subpassInput", ImageKind::Subpass),
];

/// Where one name starts another, the longer is first.
const DIMS: [(&str, Dim); 7] = [
    ("1D", Dim::Dim1D),
    ("2DRect", Dim::DimRect),
    ("2D", Dim::Dim2D),
    ("3D", Dim::Dim3D),
    ("Cube", Dim::DimCube),
    ("Buffer", Dim::DimBuffer),
    ("", Dim::DimSubpassData),
];

fn family_of(scalar: Scalar) -> &'static Family {
    &FAMILIES[scalar as usize]
}

/// Where there are values of this scalar type.
pub fn scalar_gate(scalar: Scalar) -> Gate {
    family_of(scalar).gate
}

pub struct BuiltinType {
    pub ty: Type,
    /// Where its name means it.
    pub gate: Gate,
    /// Where its name is reserved, if it does not mean the type there.
    pub reserved: Gate,
}

/// The type that has this name in any version.
pub fn builtin_type(word: &str) -> Option<BuiltinType> {
    let (ty, gate, reserved) = match word {
        "void" => (Type::Void, ALWAYS, ALWAYS),
        "sampler" | "samplerShadow" => (Type::Sampler, VULKAN, ABSENT),
        // `GL_EXT_gpu_shader4` has the type, but calls it `unsigned int`.
        "uint" => (Type::UINT, V130, ABSENT),
        "atomic_uint" => (Type::AtomicCounter, ATOMIC_COUNTERS, since(420, 300)),
        "accelerationStructureEXT" => (Type::AccelerationStructure, RAYS, ABSENT),
        "rayQueryEXT" => (Type::RayQuery, RAY_QUERIES, ABSENT),
        EXTERNAL_SAMPLER => {
            let image = Image { external: true, ..parse_image("sampler2D")? };
            (Type::Image(image), EXTERNAL_SAMPLERS, ABSENT)
        }
        _ => {
            let numeric = FAMILIES.iter().find_map(|family| numeric_type(word, family));
            return numeric.or_else(|| image_type(word));
        }
    };
    Some(BuiltinType { ty, gate, reserved })
}

/// Words among which are the names of the numeric and the image types. [`builtin_type`] knows which.
pub fn candidates() -> Vec<String> {
    let mut words = vec!["void".to_owned()];
    for Family { name, prefix, .. } in &FAMILIES {
        words.push((*name).to_owned());
        for size in 2..=4 {
            words.push(format!("{prefix}vec{size}"));
            words.push(format!("{prefix}mat{size}"));
            words.extend((2..=4).map(|rows| format!("{prefix}mat{size}x{rows}")));
        }
    }
    for prefix in TEXELS.map(|texel| family_of(texel).prefix) {
        for (kind, _) in IMAGE_KINDS {
            for (dim, _) in DIMS {
                let suffixes = ["", "Array", "Shadow", "ArrayShadow", "MS", "MSArray"];
                words.extend(suffixes.map(|suffix| format!("{prefix}{kind}{dim}{suffix}")));
            }
        }
    }
    words
}

fn numeric_type(word: &str, family: &Family) -> Option<BuiltinType> {
    let Family { scalar, name, prefix, mut gate } = *family;
    let shape = word.strip_prefix(prefix).unwrap_or_default();
    let (columns, rows) = match *shape.as_bytes() {
        _ if word == name => (b'1', b'1'),
        [b'v', b'e', b'c', rows @ b'2'..=b'4'] => (b'1', rows),
        [b'm', b'a', b't', size @ b'2'..=b'4'] if scalar.is_float() => (size, size),
        [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4']
            if scalar.is_float() =>
        {
            if prefix.is_empty() {
                gate = V120;
            }
            (columns, rows)
        }
        _ => return None,
    };
    let numeric = Numeric { scalar, rows: rows - b'0', columns: columns - b'0' };
    // `double` and `dvec2` to `dvec4` have been reserved from the start.
    let reserved = if name == "double" && !numeric.is_matrix() { ALWAYS } else { ABSENT };
    Some(BuiltinType { ty: numeric.into(), gate, reserved })
}

fn image_type(word: &str) -> Option<BuiltinType> {
    let image = parse_image(word)?;
    let (gate, reserved) = image_gates(image);
    Some(BuiltinType { ty: Type::Image(image), gate, reserved })
}

/// The meaning of the first name in `table` that `text` starts with, and the rest of the text.
fn strip_name<'t, T: Copy>(text: &'t str, table: &[(&str, T)]) -> Option<(T, &'t str)> {
    table.iter().find_map(|&(name, meaning)| Some((meaning, text.strip_prefix(name)?)))
}

fn name_in<T: PartialEq>(table: &[(&'static str, T)], wanted: T) -> &'static str {
    table.iter().find(|(_, meaning)| *meaning == wanted).map_or("", |(name, _)| name)
}

fn parse_image(word: &str) -> Option<Image> {
    // The `i` of `image2D` is no prefix, so a prefix counts only if a kind follows it.
    let with_texel = |texel| {
        let rest = word.strip_prefix(family_of(texel).prefix)?;
        Some((texel, strip_name(rest, &IMAGE_KINDS)?))
    };
    let (texel, (kind, rest)) = TEXELS.into_iter().find_map(with_texel)?;
    let (dim, mut rest) = strip_name(rest, &DIMS)?;
    let mut eat = |suffix: &str| {
        let Some(after) = rest.strip_prefix(suffix) else { return false };
        rest = after;
        true
    };
    let multisampled = eat("MS");
    let arrayed = eat("Array");
    let shadow = eat("Shadow");
    let can_compare = kind == ImageKind::Combined
        && texel == Scalar::Float
        && !multisampled
        && !matches!(dim, Dim::Dim3D | Dim::DimBuffer);
    let exists = rest.is_empty()
        && (kind == ImageKind::Subpass) == (dim == Dim::DimSubpassData)
        && (!multisampled || matches!(dim, Dim::Dim2D | Dim::DimSubpassData))
        && (!arrayed || matches!(dim, Dim::Dim1D | Dim::Dim2D | Dim::DimCube))
        && (!shadow || can_compare)
        && (texel.bits() == 32 || kind == ImageKind::Storage);
    let format = ImageFormat::Unknown;
    exists.then_some(Image {
        kind,
        texel,
        dim,
        arrayed,
        multisampled,
        shadow,
        external: false,
        format,
    })
}

/// Where the image's name means it, and where it is reserved.
fn image_gates(image: Image) -> (Gate, Gate) {
    let is_float = image.texel == Scalar::Float;
    match (image.kind, image.dim) {
        _ if image.texel.bits() == 64 => (with(&[EXT_shader_image_int64]), ABSENT),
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

/// The type as GLSL writes it.
pub fn spell(ty: &Type) -> String {
    match ty {
        Type::Error => "?".into(),
        Type::Void => "void".into(),
        Type::Numeric(numeric) => spell_numeric(*numeric),
        Type::Array(..) => {
            // The outermost size is written first.
            let mut text = spell(ty.without_arrays());
            let mut rest = ty;
            while let Type::Array(element, length) = rest {
                match length.known() {
                    Some(length) => text += &format!("[{length}]"),
                    None => text += "[]",
                }
                rest = element;
            }
            text
        }
        Type::Struct(structure) if structure.name.is_empty() => "struct { ... }".into(),
        Type::Struct(structure) => structure.name.to_string(),
        Type::Image(image) => spell_image(*image),
        Type::Sampler => "sampler".into(),
        Type::AtomicCounter => "atomic_uint".into(),
        Type::AccelerationStructure => "accelerationStructureEXT".into(),
        Type::RayQuery => "rayQueryEXT".into(),
        Type::Reference(_, name) => name.to_string(),
        Type::CooperativeMatrix(matrix) => spell_cooperative(*matrix),
    }
}

fn spell_cooperative(matrix: hir::CooperativeMatrix) -> String {
    let element = spell(&matrix.element.into());
    let [rows, columns] = [matrix.rows, matrix.columns].map(|side| side.known().unwrap_or(0));
    let usage = ["A", "B", "Accumulator"][matrix.usage as usize];
    format!(
        "coopmat<{element}, gl_Scope{:?}, {rows}, {columns}, gl_MatrixUse{usage}>",
        matrix.scope
    )
}

fn spell_numeric(Numeric { scalar, rows, columns }: Numeric) -> String {
    let Family { name, prefix, .. } = *family_of(scalar);
    match (columns, rows) {
        (1, 1) => name.to_owned(),
        (1, _) => format!("{prefix}vec{rows}"),
        _ if columns == rows => format!("{prefix}mat{rows}"),
        _ => format!("{prefix}mat{columns}x{rows}"),
    }
}

fn spell_image(image: Image) -> String {
    if image.external {
        return EXTERNAL_SAMPLER.to_owned();
    }
    let parts = [
        family_of(image.texel).prefix,
        name_in(&IMAGE_KINDS, image.kind),
        name_in(&DIMS, image.dim),
        if image.multisampled { "MS" } else { "" },
        if image.arrayed { "Array" } else { "" },
        if image.shadow { "Shadow" } else { "" },
    ];
    parts.concat()
}

/// "mix(vec3, vec3, float)"
pub fn spell_call<'t>(name: &str, types: impl IntoIterator<Item = &'t Type>) -> String {
    let types: Vec<String> = types.into_iter().map(spell).collect();
    format!("{name}({})", types.join(", "))
}
