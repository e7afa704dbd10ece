#version 460
// Ballots and votes
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(anyInvocation(uv.x > 0.5));
}
