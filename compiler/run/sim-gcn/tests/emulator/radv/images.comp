#version 450
// Images and texel buffers, without filtering.
layout(local_size_x = 4, local_size_y = 4) in;
layout(set = 0, binding = 0) buffer Results { vec4 results[80]; };
layout(set = 0, binding = 1) uniform sampler2D picture;
layout(set = 0, binding = 2, rgba32f) uniform image2D canvas;
layout(set = 0, binding = 3, r32ui) uniform uimage2D counters;
layout(set = 0, binding = 4) uniform samplerBuffer table;
layout(set = 0, binding = 5) uniform sampler2DArray layers;
void main() {
    ivec2 at = ivec2(gl_LocalInvocationID.xy);
    uint i = gl_LocalInvocationIndex;
    results[5u * i] = texelFetch(picture, at, at.x & 1);
    results[5u * i + 1u] = vec4(textureSize(picture, at.y & 1), textureQueryLevels(picture), textureSize(layers, 0).z);
    results[5u * i + 2u] = texelFetch(table, int(i)) + float(textureSize(table)) + texelFetch(layers, ivec3(at, at.x & 1), 0);
    imageStore(canvas, at, imageLoad(canvas, at).wzyx + vec4(at, imageSize(canvas)));
    imageStore(counters, at, uvec4(i));
    imageAtomicCompSwap(counters, at, 3u, 50u);
    results[5u * i + 3u] = vec4(imageAtomicAdd(counters, at, 5u));
}
