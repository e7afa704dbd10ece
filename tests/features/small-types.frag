#version 460
// 8- and 16-bit types
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    colour = (f16vec2(uv) * f16vec2(uv.yx)).xyxy;
}
