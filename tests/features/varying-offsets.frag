#version 460
// Texel offsets that are not constant
#extension GL_EXT_texture_offset_non_const : require
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int number;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D picture;

void main() {
    colour = textureOffset(picture, uv, ivec2(number));
}
