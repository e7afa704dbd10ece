//! The built-in variables. A name has several rows if its gate differs from stage to stage.

use core_source::Span;
use hir::Builtin::{self, At, SpirV};
use hir::{Length, Member, Program, Qualifiers, Type, Variable};
use rspirv::spirv::BuiltIn as B;

use super::constants::{MAX_CLIP_DISTANCES, MAX_TEXTURE_COORDS};
use super::overload::Stages;
use crate::extension::Extension::*;
use crate::gate::*;
use crate::limits::MAX_LOCATIONS;
use crate::type_names::builtin_type;

#[derive(Debug)]
pub struct BuiltinVariable {
    pub name: &'static str,
    /// As GLSL writes it.
    pub ty: &'static str,
    /// Where it is an input, or a uniform.
    pub reads: Stages,
    pub writes: Stages,
    pub gate: Gate,
    pub meaning: Builtin,
    /// It belongs to `gl_PerVertex`, so later stages find it in `gl_in`.
    pub per_vertex: bool,
}

const NONE: Stages = Stages::empty();
const VERT: Stages = Stages::VERT;
const TESC: Stages = Stages::TESC;
const TESE: Stages = Stages::TESE;
const GEOM: Stages = Stages::GEOM;
const FRAG: Stages = Stages::FRAG;
const COMP: Stages = Stages::COMP;
const GROUPED: Stages = Stages::GROUPED;
const DRAWS: Stages = VERT.union(Stages::TASK).union(Stages::MESH);
const ANY: Stages = Stages::all();
const TESS: Stages = TESC.union(TESE);

type Text = &'static str;

const fn input(name: Text, ty: Text, reads: Stages, gate: Gate, builtin: B) -> BuiltinVariable {
    BuiltinVariable {
        name,
        ty,
        reads,
        writes: NONE,
        gate,
        meaning: SpirV(builtin),
        per_vertex: false,
    }
}

const fn output(
    name: Text,
    ty: Text,
    writes: Stages,
    gate: Gate,
    meaning: Builtin,
) -> BuiltinVariable {
    BuiltinVariable { name, ty, reads: NONE, writes, gate, meaning, per_vertex: false }
}

const fn vertex_output(
    name: Text,
    ty: Text,
    reads: Stages,
    gate: Gate,
    meaning: Builtin,
) -> BuiltinVariable {
    BuiltinVariable {
        name,
        ty,
        reads,
        writes: VERT.union(TESE).union(GEOM),
        gate,
        meaning,
        per_vertex: true,
    }
}

/// The first location of the fixed-function inputs and outputs, which is past all of the user's.
const RESERVED: u32 = MAX_LOCATIONS;

const fn fixed_input(name: Text, ty: Text, reads: Stages, slot: u32) -> BuiltinVariable {
    BuiltinVariable { reads, ..output(name, ty, NONE, COMPATIBILITY, At(RESERVED + slot)) }
}

const fn state(name: Text, ty: Text) -> BuiltinVariable {
    BuiltinVariable { reads: ANY, ..output(name, ty, NONE, COMPATIBILITY, Builtin::Uniform) }
}

const fn amd_weights(name: Text, builtin: B) -> BuiltinVariable {
    input(name, "vec2", FRAG, EXPLICIT_VERTICES, builtin)
}

const UNDERESTIMATION: Gate = with(&[NV_conservative_raster_underestimation]);
const DRAW_PARAMETERS: Gate = with(&[ARB_shader_draw_parameters]);
const ARB_BALLOT: Gate = with(&[ARB_shader_ballot]);
const BALLOT: Gate = with(&[KHR_shader_subgroup_ballot]);
const NV_BARYCENTRICS: Gate = with(&[NV_fragment_shader_barycentric]);
const HELPER_INVOCATION: Gate = since(450, 310).or(&[ARB_ES3_1_compatibility]);
const SAMPLE_MASK_IN: Gate = since(400, 320).or(&[ARB_gpu_shader5, OES_sample_variables]);
const INSTANCE_ID: Gate =
    since(140, 300).or(&[ARB_draw_instanced, EXT_gpu_shader4]).only(Scope::OpenGl);
const PRIMITIVE_ID: Gate = GEOMETRY.or(&[EXT_geometry_shader, EXT_gpu_shader4]);
const VIEWPORT_IN_VERTEX: Gate =
    with(&[ARB_shader_viewport_layer_array, AMD_vertex_shader_viewport_index]);
const VIEWPORT_IN_FRAGMENT: Gate =
    since(430, 320).or(&[ARB_fragment_layer_viewport, EXT_geometry_shader, OES_viewport_array]);
const LAYER_IN_VERTEX: Gate = with(&[ARB_shader_viewport_layer_array, AMD_vertex_shader_layer]);
const LAYER_IN_FRAGMENT: Gate =
    since(430, 320).or(&[ARB_fragment_layer_viewport, EXT_geometry_shader]);

pub static VARIABLES: &[BuiltinVariable] = &[
    // The members of `gl_PerVertex`.
    vertex_output("gl_Position", "vec4", NONE, ALWAYS, SpirV(B::Position)),
    vertex_output("gl_PointSize", "float", NONE, ALWAYS, SpirV(B::PointSize)),
    vertex_output("gl_ClipDistance", "float[]", FRAG, CLIP_DISTANCE, SpirV(B::ClipDistance)),
    vertex_output("gl_CullDistance", "float[]", FRAG, CULL_DISTANCE, SpirV(B::CullDistance)),
    vertex_output("gl_ClipVertex", "vec4", NONE, COMPATIBILITY, At(RESERVED)),
    vertex_output("gl_FrontColor", "vec4", NONE, COMPATIBILITY, At(RESERVED + 2)),
    vertex_output("gl_FrontSecondaryColor", "vec4", NONE, COMPATIBILITY, At(RESERVED + 3)),
    vertex_output("gl_FogFragCoord", "float", FRAG, COMPATIBILITY, At(RESERVED + 4)),
    vertex_output("gl_BackColor", "vec4", NONE, COMPATIBILITY, At(RESERVED + 5)),
    vertex_output("gl_BackSecondaryColor", "vec4", NONE, COMPATIBILITY, At(RESERVED + 6)),
    vertex_output("gl_TexCoord", "vec4[]", FRAG, COMPATIBILITY, At(RESERVED + 8)),
    // Fixed-function inputs. A colour has the slot of the front colour that feeds it.
    fixed_input("gl_Vertex", "vec4", VERT, 0),
    fixed_input("gl_Normal", "vec3", VERT, 1),
    fixed_input("gl_Color", "vec4", VERT.union(FRAG), 2),
    fixed_input("gl_SecondaryColor", "vec4", VERT.union(FRAG), 3),
    fixed_input("gl_FogCoord", "float", VERT, 4),
    fixed_input("gl_MultiTexCoord0", "vec4", VERT, 8),
    fixed_input("gl_MultiTexCoord1", "vec4", VERT, 9),
    fixed_input("gl_MultiTexCoord2", "vec4", VERT, 10),
    fixed_input("gl_MultiTexCoord3", "vec4", VERT, 11),
    fixed_input("gl_MultiTexCoord4", "vec4", VERT, 12),
    fixed_input("gl_MultiTexCoord5", "vec4", VERT, 13),
    fixed_input("gl_MultiTexCoord6", "vec4", VERT, 14),
    fixed_input("gl_MultiTexCoord7", "vec4", VERT, 15),
    // Which vertex, instance, draw and view it is.
    input("gl_VertexID", "int", VERT, GPU_SHADER4.only(Scope::OpenGl), B::VertexId),
    input("gl_InstanceID", "int", VERT, INSTANCE_ID, B::InstanceId),
    input(
        "gl_InstanceIDARB",
        "int",
        VERT,
        with(&[ARB_draw_instanced]).only(Scope::OpenGl),
        B::InstanceId,
    ),
    input(
        "gl_InstanceIDEXT",
        "int",
        VERT,
        with(&[EXT_draw_instanced]).only(Scope::OpenGl),
        B::InstanceId,
    ),
    input("gl_VertexIndex", "int", VERT, VULKAN, B::VertexIndex),
    input("gl_InstanceIndex", "int", VERT, VULKAN, B::InstanceIndex),
    input("gl_BaseVertex", "int", VERT, since(460, NEVER), B::BaseVertex),
    input("gl_BaseInstance", "int", VERT, since(460, NEVER), B::BaseInstance),
    input("gl_DrawID", "int", DRAWS, since(460, NEVER), B::DrawIndex),
    input("gl_BaseVertexARB", "int", VERT, DRAW_PARAMETERS, B::BaseVertex),
    input("gl_BaseInstanceARB", "int", VERT, DRAW_PARAMETERS, B::BaseInstance),
    input("gl_DrawIDARB", "int", DRAWS, DRAW_PARAMETERS, B::DrawIndex),
    input("gl_DeviceIndex", "int", ANY, with(&[EXT_device_group]), B::DeviceIndex),
    input(
        "gl_ViewIndex",
        "int",
        ANY.difference(COMP.union(Stages::TASK)),
        with(&[EXT_multiview]),
        B::ViewIndex,
    ),
    input("gl_ViewID_OVR", "uint", ANY.difference(COMP), OVR_MULTIVIEW, B::ViewIndex),
    // Patches and primitives.
    input("gl_PatchVerticesIn", "int", TESS, ALWAYS, B::PatchVertices),
    input("gl_InvocationID", "int", TESC, ALWAYS, B::InvocationId),
    input("gl_InvocationID", "int", GEOM, since(400, 310).or(&[ARB_gpu_shader5]), B::InvocationId),
    input("gl_TessCoord", "vec3", TESE, ALWAYS, B::TessCoord),
    BuiltinVariable {
        writes: TESC,
        ..input("gl_TessLevelOuter", "float[4]", TESE, ALWAYS, B::TessLevelOuter)
    },
    BuiltinVariable {
        writes: TESC,
        ..input("gl_TessLevelInner", "float[2]", TESE, ALWAYS, B::TessLevelInner)
    },
    BuiltinVariable {
        writes: GEOM,
        ..input("gl_PrimitiveID", "int", FRAG, PRIMITIVE_ID, B::PrimitiveId)
    },
    input("gl_PrimitiveID", "int", TESS, ALWAYS, B::PrimitiveId),
    input("gl_PrimitiveIDIn", "int", GEOM, ALWAYS, B::PrimitiveId),
    output("gl_Layer", "int", GEOM, ALWAYS, SpirV(B::Layer)),
    output("gl_Layer", "int", VERT.union(TESE), LAYER_IN_VERTEX, SpirV(B::Layer)),
    input("gl_Layer", "int", FRAG, LAYER_IN_FRAGMENT, B::Layer),
    output("gl_ViewportIndex", "int", GEOM, VIEWPORT_ARRAYS, SpirV(B::ViewportIndex)),
    output(
        "gl_ViewportIndex",
        "int",
        VERT.union(TESE),
        VIEWPORT_IN_VERTEX,
        SpirV(B::ViewportIndex),
    ),
    input("gl_ViewportIndex", "int", FRAG, VIEWPORT_IN_FRAGMENT, B::ViewportIndex),
    // Fragments.
    input("gl_FragCoord", "vec4", FRAG, ALWAYS, B::FragCoord),
    input("gl_FrontFacing", "bool", FRAG, ALWAYS, B::FrontFacing),
    input("gl_PointCoord", "vec2", FRAG, since(120, 100), B::PointCoord),
    input("gl_SampleID", "int", FRAG, SAMPLE_SHADING, B::SampleId),
    input("gl_SamplePosition", "vec2", FRAG, SAMPLE_SHADING, B::SamplePosition),
    input("gl_SampleMaskIn", "int[1]", FRAG, SAMPLE_MASK_IN, B::SampleMask),
    input("gl_HelperInvocation", "bool", FRAG, HELPER_INVOCATION, B::HelperInvocation),
    input("gl_BaryCoordEXT", "vec3", FRAG, BARYCENTRICS, B::BaryCoordKHR),
    input("gl_BaryCoordNoPerspEXT", "vec3", FRAG, BARYCENTRICS, B::BaryCoordNoPerspKHR),
    input("gl_BaryCoordNV", "vec3", FRAG, NV_BARYCENTRICS, B::BaryCoordKHR),
    input("gl_BaryCoordNoPerspNV", "vec3", FRAG, NV_BARYCENTRICS, B::BaryCoordNoPerspKHR),
    amd_weights("gl_BaryCoordSmoothAMD", B::BaryCoordSmoothAMD),
    amd_weights("gl_BaryCoordSmoothCentroidAMD", B::BaryCoordSmoothCentroidAMD),
    amd_weights("gl_BaryCoordSmoothSampleAMD", B::BaryCoordSmoothSampleAMD),
    amd_weights("gl_BaryCoordNoPerspAMD", B::BaryCoordNoPerspAMD),
    amd_weights("gl_BaryCoordNoPerspCentroidAMD", B::BaryCoordNoPerspCentroidAMD),
    amd_weights("gl_BaryCoordNoPerspSampleAMD", B::BaryCoordNoPerspSampleAMD),
    input("gl_BaryCoordPullModelAMD", "vec3", FRAG, EXPLICIT_VERTICES, B::BaryCoordPullModelAMD),
    input("gl_FragFullyCoveredNV", "bool", FRAG, UNDERESTIMATION, B::FullyCoveredEXT),
    input("gl_ShadingRateEXT", "int", FRAG, SHADING_RATE, B::ShadingRateKHR),
    output(
        "gl_PrimitiveShadingRateEXT",
        "int",
        VERT.union(GEOM),
        SHADING_RATE,
        SpirV(B::PrimitiveShadingRateKHR),
    ),
    output("gl_FragColor", "vec4", FRAG, LEGACY, At(0)),
    output("gl_FragData", "vec4[8]", FRAG, LEGACY, At(0)),
    output("gl_FragDepth", "float", FRAG, since(110, 300), SpirV(B::FragDepth)),
    output("gl_FragDepthEXT", "float", FRAG, with(&[EXT_frag_depth]), SpirV(B::FragDepth)),
    output(
        "gl_FragStencilRefARB",
        "int",
        FRAG,
        with(&[ARB_shader_stencil_export]),
        SpirV(B::FragStencilRefEXT),
    ),
    output(
        "gl_FragStencilRefAMD",
        "int",
        FRAG,
        with(&[AMD_shader_stencil_export]),
        SpirV(B::FragStencilRefEXT),
    ),
    output("gl_SampleMask", "int[1]", FRAG, SAMPLE_SHADING, SpirV(B::SampleMask)),
    // Workgroups and subgroups.
    input("gl_NumWorkGroups", "uvec3", GROUPED, ALWAYS, B::NumWorkgroups),
    input("gl_WorkGroupID", "uvec3", GROUPED, ALWAYS, B::WorkgroupId),
    input("gl_LocalInvocationID", "uvec3", GROUPED, ALWAYS, B::LocalInvocationId),
    input("gl_GlobalInvocationID", "uvec3", GROUPED, ALWAYS, B::GlobalInvocationId),
    input("gl_LocalInvocationIndex", "uint", GROUPED, ALWAYS, B::LocalInvocationIndex),
    input("gl_NumSubgroups", "uint", GROUPED, SUBGROUPS, B::NumSubgroups),
    input("gl_SubgroupID", "uint", GROUPED, SUBGROUPS, B::SubgroupId),
    input("gl_SubgroupSize", "uint", ANY, SUBGROUPS, B::SubgroupSize),
    input("gl_SubgroupInvocationID", "uint", ANY, SUBGROUPS, B::SubgroupLocalInvocationId),
    input("gl_SubgroupEqMask", "uvec4", ANY, BALLOT, B::SubgroupEqMask),
    input("gl_SubgroupGeMask", "uvec4", ANY, BALLOT, B::SubgroupGeMask),
    input("gl_SubgroupGtMask", "uvec4", ANY, BALLOT, B::SubgroupGtMask),
    input("gl_SubgroupLeMask", "uvec4", ANY, BALLOT, B::SubgroupLeMask),
    input("gl_SubgroupLtMask", "uvec4", ANY, BALLOT, B::SubgroupLtMask),
    input("gl_SubGroupSizeARB", "uint", ANY, ARB_BALLOT, B::SubgroupSize),
    input("gl_SubGroupInvocationARB", "uint", ANY, ARB_BALLOT, B::SubgroupLocalInvocationId),
    // The checker turns these into 64-bit integers when they are read.
    input("gl_SubGroupEqMaskARB", "uvec4", ANY, ARB_BALLOT, B::SubgroupEqMask),
    input("gl_SubGroupGeMaskARB", "uvec4", ANY, ARB_BALLOT, B::SubgroupGeMask),
    input("gl_SubGroupGtMaskARB", "uvec4", ANY, ARB_BALLOT, B::SubgroupGtMask),
    input("gl_SubGroupLeMaskARB", "uvec4", ANY, ARB_BALLOT, B::SubgroupLeMask),
    input("gl_SubGroupLtMaskARB", "uvec4", ANY, ARB_BALLOT, B::SubgroupLtMask),
    // OpenGL's state.
    BuiltinVariable {
        gate: ALWAYS.only(Scope::OpenGl),
        ..state("gl_DepthRange", "gl_DepthRangeParameters")
    },
    BuiltinVariable { gate: SAMPLE_SHADING.only(Scope::OpenGl), ..state("gl_NumSamples", "int") },
    state("gl_ModelViewMatrix", "mat4"),
    state("gl_ModelViewMatrixInverse", "mat4"),
    state("gl_ModelViewMatrixTranspose", "mat4"),
    state("gl_ModelViewMatrixInverseTranspose", "mat4"),
    state("gl_ProjectionMatrix", "mat4"),
    state("gl_ProjectionMatrixInverse", "mat4"),
    state("gl_ProjectionMatrixTranspose", "mat4"),
    state("gl_ProjectionMatrixInverseTranspose", "mat4"),
    state("gl_ModelViewProjectionMatrix", "mat4"),
    state("gl_ModelViewProjectionMatrixInverse", "mat4"),
    state("gl_ModelViewProjectionMatrixTranspose", "mat4"),
    state("gl_ModelViewProjectionMatrixInverseTranspose", "mat4"),
    state("gl_TextureMatrix", "mat4[8]"),
    state("gl_TextureMatrixInverse", "mat4[8]"),
    state("gl_TextureMatrixTranspose", "mat4[8]"),
    state("gl_TextureMatrixInverseTranspose", "mat4[8]"),
    state("gl_NormalMatrix", "mat3"),
    state("gl_NormalScale", "float"),
    state("gl_ClipPlane", "vec4[8]"),
    state("gl_Point", "gl_PointParameters"),
    state("gl_FrontMaterial", "gl_MaterialParameters"),
    state("gl_BackMaterial", "gl_MaterialParameters"),
    state("gl_LightSource", "gl_LightSourceParameters[8]"),
    state("gl_LightModel", "gl_LightModelParameters"),
    state("gl_FrontLightModelProduct", "gl_LightModelProducts"),
    state("gl_BackLightModelProduct", "gl_LightModelProducts"),
    state("gl_FrontLightProduct", "gl_LightProducts[8]"),
    state("gl_BackLightProduct", "gl_LightProducts[8]"),
    state("gl_TextureEnvColor", "vec4[8]"),
    state("gl_EyePlaneS", "vec4[8]"),
    state("gl_EyePlaneT", "vec4[8]"),
    state("gl_EyePlaneR", "vec4[8]"),
    state("gl_EyePlaneQ", "vec4[8]"),
    state("gl_ObjectPlaneS", "vec4[8]"),
    state("gl_ObjectPlaneT", "vec4[8]"),
    state("gl_ObjectPlaneR", "vec4[8]"),
    state("gl_ObjectPlaneQ", "vec4[8]"),
    state("gl_Fog", "gl_FogParameters"),
];

/// The structures of fixed-function state. Between commas: a type, then members of that type.
const STRUCTS: [(&str, &str); 8] = [
    ("gl_DepthRangeParameters", "float near far diff"),
    (
        "gl_PointParameters",
        "float size sizeMin sizeMax fadeThresholdSize distanceConstantAttenuation \
         distanceLinearAttenuation distanceQuadraticAttenuation",
    ),
    ("gl_MaterialParameters", "vec4 emission ambient diffuse specular, float shininess"),
    (
        "gl_LightSourceParameters",
        "vec4 ambient diffuse specular position halfVector, vec3 spotDirection, \
         float spotExponent spotCutoff spotCosCutoff, \
         float constantAttenuation linearAttenuation quadraticAttenuation",
    ),
    ("gl_LightModelParameters", "vec4 ambient"),
    ("gl_LightModelProducts", "vec4 sceneColor"),
    ("gl_LightProducts", "vec4 ambient diffuse specular"),
    ("gl_FogParameters", "vec4 color, float density start end scale"),
];

/// The structure of fixed-function state that has this name.
pub fn state_struct(name: &str, program: &mut Program, span: Span) -> Option<Type> {
    let (_, groups) = STRUCTS.iter().find(|&&(known, _)| known == name)?;
    let mut members = Vec::new();
    for group in groups.split(", ") {
        let (type_name, names) = group.split_once(' ')?;
        let ty = builtin_type(type_name)?.ty;
        for name in names.split(' ') {
            let qualifiers = Qualifiers::default();
            members.push(Member { name: name.into(), ty: ty.clone(), qualifiers, span });
        }
    }
    Some(Type::Struct(program.shared_struct(name.into(), members)))
}

impl BuiltinVariable {
    pub fn make_type(&self, program: &mut Program, span: Span) -> Type {
        let array = self.ty.trim_end_matches(']').split_once('[');
        let name = array.map_or(self.ty, |(element, _)| element);
        let ty = match builtin_type(name) {
            Some(builtin) => builtin.ty,
            None => state_struct(name, program, span).unwrap_or(Type::Error),
        };
        match array {
            Some((_, length)) => ty.array(length.parse().map_or(Length::Unsized, Length::Fixed)),
            None => ty,
        }
    }
}

/// The rows for this name.
pub fn named(name: &str) -> impl Iterator<Item = &'static BuiltinVariable> {
    VARIABLES.iter().filter(move |row| row.name == name)
}

/// The members of `gl_PerVertex`.
pub fn vertex_members() -> impl Iterator<Item = &'static BuiltinVariable> {
    VARIABLES.iter().filter(|row| row.per_vertex)
}

pub fn is_vertex_member(variable: &Variable) -> bool {
    variable.builtin.is_some() && vertex_members().any(|row| row.name == &*variable.name)
}

/// Whether it is a built-in, or one of `gl_in` and `gl_out`.
pub fn has_reserved_name(variable: &Variable) -> bool {
    variable.link_name().starts_with("gl_")
}

/// How long the shader may make a built-in array of no given size. Those that SPIR-V has are the
/// clip and cull distances, and the only other is `gl_TexCoord`.
pub fn max_length(builtin: Builtin) -> u32 {
    match builtin {
        SpirV(_) => MAX_CLIP_DISTANCES,
        _ => MAX_TEXTURE_COORDS,
    }
}
