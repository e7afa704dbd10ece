#version 460
// Gathers at a level of detail
#extension GL_AMD_texture_gather_bias_lod : require
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D picture;

void main() {
    colour = textureGatherLodAMD(picture, uv, 1.0);
}
