#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    f16vec4 texel = f16vec4(texture(image, uv));
    color = vec4(texel * texel);
}
