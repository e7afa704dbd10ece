#version 460
// Shader model 5
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D pictures[2];
layout(binding = 2) uniform Choice { int chosen; };

void main() {
    colour = texture(pictures[chosen], interpolateAtOffset(uv, vec2(0.25)));
}
