#version 450

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D picture;

void main() {
    vec4 left = texture(picture, uv - vec2(0.01, 0.0));
    vec4 middle = texture(picture, uv);
    vec4 right = texture(picture, uv + vec2(0.01, 0.0));
    colour = left * 0.25 + middle * 0.5 + right * 0.25;
}
