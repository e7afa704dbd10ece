//! The names of the built-in types.

use hir::{Image, ImageKind, Scalar};
use rspirv::spirv::{Dim, ExecutionMode, ImageFormat};

use crate::types::{Element, Flavour, Numeric, ResourceKind, Shape};

/// Where several name one type, messages use the first.
const SCALARS: [(&str, Scalar, Flavour); 24] = [
    ("float", Scalar::Float, Flavour::Plain),
    ("int", Scalar::Int, Flavour::Plain),
    ("uint", Scalar::Uint, Flavour::Plain),
    ("bool", Scalar::Bool, Flavour::Plain),
    ("half", Scalar::Float, Flavour::Half),
    ("double", Scalar::Double, Flavour::Plain),
    ("min16float", Scalar::Float, Flavour::Min16),
    ("min16int", Scalar::Int, Flavour::Min16),
    ("min16uint", Scalar::Uint, Flavour::Min16),
    ("min10float", Scalar::Float, Flavour::Least),
    ("min12int", Scalar::Int, Flavour::Least),
    ("float16_t", Scalar::Half, Flavour::Plain),
    ("int16_t", Scalar::Int16, Flavour::Plain),
    ("uint16_t", Scalar::Uint16, Flavour::Plain),
    ("int64_t", Scalar::Int64, Flavour::Plain),
    ("uint64_t", Scalar::Uint64, Flavour::Plain),
    ("int8_t", Scalar::Int8, Flavour::Plain),
    ("uint8_t", Scalar::Uint8, Flavour::Plain),
    ("float32_t", Scalar::Float, Flavour::Plain),
    ("float64_t", Scalar::Double, Flavour::Plain),
    ("int32_t", Scalar::Int, Flavour::Plain),
    ("uint32_t", Scalar::Uint, Flavour::Plain),
    ("dword", Scalar::Uint, Flavour::Plain),
    ("unsigned", Scalar::Uint, Flavour::Plain),
];

/// A name such as `float`, `int3` or `half2x4`.
pub fn numeric(name: &str) -> Option<Numeric> {
    if matches!(name, "uint8_t4_packed" | "int8_t4_packed")
        || super::rays::ENUMERATIONS.contains(&name)
    {
        return Some(Element::UINT.into());
    }
    SCALARS.iter().find_map(|&(prefix, scalar, flavour)| {
        let shape = match *name.strip_prefix(prefix)?.as_bytes() {
            [] => Shape::Scalar,
            [size @ b'1'..=b'4'] => Shape::Vector(size - b'0'),
            [rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
                Shape::Matrix(rows - b'0', columns - b'0')
            }
            _ => return None,
        };
        Some(Element { scalar, flavour }.shaped(shape))
    })
}

/// A literal and an enumeration get the name of their bits.
pub fn element_name(element: Element) -> &'static str {
    let find = |wanted| SCALARS.iter().find(|it| (it.1, it.2) == (element.scalar, wanted));
    find(element.flavour).or(find(Flavour::Plain)).map_or("", |(name, ..)| name)
}

const fn image(kind: ImageKind, dim: Dim, arrayed: bool, multisampled: bool) -> ResourceKind {
    ResourceKind::Image(Image {
        kind,
        texel: Scalar::Float,
        dim,
        arrayed,
        multisampled,
        shadow: false,
        external: false,
        format: ImageFormat::Unknown,
    })
}

pub const RESOURCES: &[(&str, ResourceKind)] = {
    use Dim::*;
    use ImageKind::*;
    use ResourceKind::{Bytes, Queue, Sampler, Stream, Structured};
    &[
        ("Texture1D", image(Texture, Dim1D, false, false)),
        ("Texture1DArray", image(Texture, Dim1D, true, false)),
        ("Texture2D", image(Texture, Dim2D, false, false)),
        ("Texture2DArray", image(Texture, Dim2D, true, false)),
        ("Texture2DMS", image(Texture, Dim2D, false, true)),
        ("Texture2DMSArray", image(Texture, Dim2D, true, true)),
        ("Texture3D", image(Texture, Dim3D, false, false)),
        ("TextureCube", image(Texture, DimCube, false, false)),
        ("TextureCubeArray", image(Texture, DimCube, true, false)),
        ("Buffer", image(Texture, DimBuffer, false, false)),
        ("RWTexture1D", image(Storage, Dim1D, false, false)),
        ("RWTexture1DArray", image(Storage, Dim1D, true, false)),
        ("RWTexture2D", image(Storage, Dim2D, false, false)),
        ("RWTexture2DArray", image(Storage, Dim2D, true, false)),
        ("RWTexture2DMS", image(Storage, Dim2D, false, true)),
        ("RWTexture2DMSArray", image(Storage, Dim2D, true, true)),
        ("RWTexture3D", image(Storage, Dim3D, false, false)),
        ("RWBuffer", image(Storage, DimBuffer, false, false)),
        ("SubpassInput", image(Subpass, DimSubpassData, false, false)),
        ("SubpassInputMS", image(Subpass, DimSubpassData, false, true)),
        ("SamplerState", Sampler),
        ("SamplerComparisonState", Sampler),
        ("sampler", Sampler),
        ("StructuredBuffer", Structured { is_writable: false }),
        ("RWStructuredBuffer", Structured { is_writable: true }),
        ("AppendStructuredBuffer", Queue),
        ("ConsumeStructuredBuffer", Queue),
        ("ByteAddressBuffer", Bytes { is_writable: false }),
        ("RWByteAddressBuffer", Bytes { is_writable: true }),
        ("RasterizerOrderedTexture1D", image(Storage, Dim1D, false, false)),
        ("RasterizerOrderedTexture1DArray", image(Storage, Dim1D, true, false)),
        ("RasterizerOrderedTexture2D", image(Storage, Dim2D, false, false)),
        ("RasterizerOrderedTexture2DArray", image(Storage, Dim2D, true, false)),
        ("RasterizerOrderedTexture3D", image(Storage, Dim3D, false, false)),
        ("RasterizerOrderedBuffer", image(Storage, DimBuffer, false, false)),
        ("RasterizerOrderedStructuredBuffer", Structured { is_writable: true }),
        ("RasterizerOrderedByteAddressBuffer", Bytes { is_writable: true }),
        ("ConstantBuffer", ResourceKind::Constants),
        ("TextureBuffer", ResourceKind::TextureConstants),
        ("PointStream", Stream(ExecutionMode::OutputPoints)),
        ("LineStream", Stream(ExecutionMode::OutputLineStrip)),
        ("TriangleStream", Stream(ExecutionMode::OutputTriangleStrip)),
        ("RaytracingAccelerationStructure", ResourceKind::AccelerationStructure),
        ("RayQuery", ResourceKind::RayQuery { flags: 0 }),
        // Direct3D 9's textures with their samplers.
        ("sampler1D", image(Combined, Dim1D, false, false)),
        ("sampler2D", image(Combined, Dim2D, false, false)),
        ("sampler3D", image(Combined, Dim3D, false, false)),
        ("samplerCUBE", image(Combined, DimCube, false, false)),
        // Slang's.
        ("ParameterBlock", ResourceKind::ParameterBlock),
        ("WTexture1D", image(Storage, Dim1D, false, false)),
        ("WTexture2D", image(Storage, Dim2D, false, false)),
        ("WTexture2DArray", image(Storage, Dim2D, true, false)),
        ("WTexture3D", image(Storage, Dim3D, false, false)),
        ("Sampler1D", image(Combined, Dim1D, false, false)),
        ("Sampler1DArray", image(Combined, Dim1D, true, false)),
        ("Sampler2D", image(Combined, Dim2D, false, false)),
        ("Sampler2DArray", image(Combined, Dim2D, true, false)),
        ("Sampler2DMS", image(Combined, Dim2D, false, true)),
        ("Sampler2DMSArray", image(Combined, Dim2D, true, true)),
        ("Sampler3D", image(Combined, Dim3D, false, false)),
        ("SamplerCube", image(Combined, DimCube, false, false)),
        ("SamplerCubeArray", image(Combined, DimCube, true, false)),
        ("Sampler2DShadow", image(Combined, Dim2D, false, false)),
        ("Sampler2DArrayShadow", image(Combined, Dim2D, true, false)),
        ("SamplerCubeShadow", image(Combined, DimCube, false, false)),
        ("SamplerCubeArrayShadow", image(Combined, DimCube, true, false)),
    ]
};

pub fn resource(name: &str) -> Option<(&'static str, ResourceKind)> {
    RESOURCES.iter().copied().find(|(known, _)| *known == name)
}

/// Slang's cooperative matrix, and the namespace that it is in.
pub const MATRIX_TYPE: &str = "CoopMat";
pub const LINALG: &str = "linalg";

/// The templates that are not resources.
pub const TEMPLATES: [&str; 11] = [
    MATRIX_TYPE,
    "vector",
    "matrix",
    "InputPatch",
    "OutputPatch",
    "Ptr",
    "BufferPointer",
    "Array",
    "OutputVertices",
    "OutputIndices",
    "OutputPrimitives",
];

pub const MICROMAPS: &str = "opacity micromaps";

/// The feature that a type, a function or a constant belongs to, if we lack it.
#[rustfmt::skip]
pub fn missing_feature(name: &str) -> Option<&'static str> {
    Some(match name {
        "TraceRay" | "ReportHit"
        | "BuiltInTriangleIntersectionAttributes" | "CallShader" | "DispatchRaysIndex"
        | "DispatchRaysDimensions" | "WorldRayOrigin" | "WorldRayDirection" | "ObjectRayOrigin"
        | "ObjectRayDirection" | "RayTCurrent" | "RayTMin" | "RayFlags" | "InstanceID"
        | "InstanceIndex" | "PrimitiveIndex" | "GeometryIndex" | "HitKind" | "IgnoreHit"
        | "AcceptHitAndEndSearch" | "ObjectToWorld3x4" | "ObjectToWorld4x3"
        | "WorldToObject3x4" | "WorldToObject4x3" | "ObjectToWorld" | "WorldToObject"
        | "HitObject" | "HitTriangleVertexPosition" => {
            "ray-tracing pipelines"
        }
        "RAY_FLAG_FORCE_OMM_2_STATE" | "RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS" => MICROMAPS,
        "FeedbackTexture2D" | "FeedbackTexture2DArray" => "sampler feedback",
        "GlobalRootSignature" | "LocalRootSignature" | "TriangleHitGroup" | "StateObjectConfig"
        | "ProceduralPrimitiveHitGroup" | "RaytracingShaderConfig" | "RaytracingPipelineConfig"
        | "SubobjectToExportsAssociation" => "the subobjects of state objects",
        _ if name.contains("NodeInput") || name.contains("NodeOutput") => "work graphs",
        // An effect's texture, which only its samplers' state can name.
        "texture" => "Direct3D 9's `texture` objects",
        "fwd_diff" | "bwd_diff" | "__fwd_diff" | "__bwd_diff" | "diffPair" | "DifferentialPair"
        | "IDifferentiable" => {
            "automatic differentiation"
        }
        "CoopVec" => "cooperative vectors",
        "Optional" | "Tuple" | "makeTuple" | "Conditional" | "Atomic" | "DescriptorHandle" => {
            "the generic types of Slang's library"
        }
        
        _ => return None,
    })
}

pub fn is_template(name: &str) -> bool {
    TEMPLATES.contains(&name) || resource(name).is_some()
}

pub fn is_type(name: &str) -> bool {
    name == "void" || numeric(name).is_some() || is_template(name)
}

/// The names that are suggested for a misspelt type.
pub fn common_names() -> impl Iterator<Item = &'static str> {
    let numbers = "void bool int uint float half float2 float3 float4 int2 int3 int4 uint2 uint3 \
                   uint4 bool2 bool3 bool4 half2 half3 half4 float2x2 float3x3 float3x4 float4x4";
    numbers.split(' ').chain(RESOURCES.iter().map(|(name, _)| *name))
}

/// The formats of `[[vk::image_format]]`, which are GLSL's names for them.
#[rustfmt::skip]
pub const IMAGE_FORMATS: &[(&str, ImageFormat)] = {
    use ImageFormat::*;
    &[
        ("unknown", Unknown), ("rgba32f", Rgba32f), ("rgba16f", Rgba16f), ("r32f", R32f),
        ("rgba8", Rgba8), ("rgba8snorm", Rgba8Snorm), ("rg32f", Rg32f), ("rg16f", Rg16f),
        ("r11g11b10f", R11fG11fB10f), ("r11fg11fb10f", R11fG11fB10f), ("r16f", R16f),
        ("rgba16", Rgba16), ("rgb10a2", Rgb10A2), ("rg16", Rg16), ("rg8", Rg8), ("r16", R16),
        ("r8", R8), ("rgba16snorm", Rgba16Snorm), ("rg16snorm", Rg16Snorm), ("rg8snorm", Rg8Snorm),
        ("r16snorm", R16Snorm), ("r8snorm", R8Snorm), ("rgba32i", Rgba32i), ("rgba16i", Rgba16i),
        ("rgba8i", Rgba8i), ("r32i", R32i), ("rg32i", Rg32i), ("rg16i", Rg16i), ("rg8i", Rg8i),
        ("r16i", R16i), ("r8i", R8i), ("rgba32ui", Rgba32ui), ("rgba16ui", Rgba16ui),
        ("rgba8ui", Rgba8ui), ("r32ui", R32ui), ("rgb10a2ui", Rgb10a2ui), ("rg32ui", Rg32ui),
        ("rg16ui", Rg16ui), ("rg8ui", Rg8ui), ("r16ui", R16ui), ("r8ui", R8ui),
    ]
};
