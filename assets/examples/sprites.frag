#version 450

layout(location = 0) in vec2 corner;
layout(location = 0) out vec4 colour;

void main() {
    float glow = max(1.0 - dot(corner, corner), 0.0);
    colour = vec4(glow, glow * 0.6, 0.1, 1.0);
}
