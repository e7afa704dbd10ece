#version 450

layout(location = 0) in vec4 tint;
layout(location = 0) out vec4 colour;

void main() {
    vec4 shifted = interpolateAtOffset(tint, vec2(0.25));
    colour = shifted;
}
