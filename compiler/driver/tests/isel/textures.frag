#version 460
#extension GL_ARB_sparse_texture2 : require
layout(location = 0) in vec3 place;
layout(location = 1) flat in int pick;
layout(binding = 0) uniform sampler2DMS samples;
layout(binding = 1) uniform samplerCubeArray cubes;
layout(binding = 2) uniform sampler1DArray rows;
layout(binding = 3) uniform samplerBuffer texels;
layout(binding = 4) uniform sampler2D plain;
layout(set = 1, binding = 0, rgba8) uniform readonly image2DArray layers;
layout(location = 0) out vec4 fetched;
layout(location = 1) out vec4 sampled;
layout(location = 2) out vec4 sizes;
void main() {
    ivec2 at = ivec2(gl_FragCoord.xy) & 3;
    vec4 sparse;
    bool resident = sparseTexelsResidentARB(sparseTextureLodARB(plain, vec2(0.3, 0.6), float(pick), sparse));
    fetched = (texelFetch(samples, at, 0) + texelFetch(texels, pick) + imageLoad(layers, ivec3(at, 0)) + texelFetch(rows, ivec2(at.x, 0), 0)) / 4.0;
    sampled = (textureLod(cubes, vec4(1.0, 0.3, -0.2, pick), 0.0) + textureLod(rows, vec2(0.3, pick), 1.0) + (resident ? sparse : vec4(0.0))
        + textureGatherOffset(plain, vec2(0.31, 0.62), ivec2(pick, -1), 1)) / 4.0;
    sizes = vec4(textureSize(cubes, 0).z + textureSamples(samples), textureSize(rows, 1).y + textureSize(texels),
        textureQueryLevels(plain) + textureSize(plain, pick).y, imageSize(layers).z) / 512.0;
}
