#version 450
#extension GL_AMD_shader_trinary_minmax : require
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_ARB_shader_ballot : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_texture_shadow_lod : require
layout(binding = 0) buffer Totals { uint64_t lanes; float sum; };
layout(binding = 1, r32f) uniform image2D heat;
layout(binding = 2) uniform sampler2DArrayShadow layers;
layout(binding = 3) uniform samplerCubeArrayShadow cubes;
layout(location = 0) in vec4 at;
layout(location = 0) out float lit;
void main() {
    atomicOr(lanes, ballotARB(at.x > readFirstInvocationARB(at.y)) & gl_SubGroupLtMaskARB);
    atomicMax(sum, imageAtomicAdd(heat, ivec2(at), 1.0));
    lit = mid3(textureLod(layers, at, 1.0), textureLod(cubes, at, 0.5, 0.0), texture(cubes, at, 0.5, 1.0));
}
