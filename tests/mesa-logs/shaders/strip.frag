#version 450
layout(location = 0) in vec2 corner;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D sprite;
void main() {
    colour = texture(sprite, corner);
    if (colour.a < 0.5) discard;
}
