#version 460
// Gathers and cube arrays
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D picture;

void main() {
    colour = textureGather(picture, uv);
}
