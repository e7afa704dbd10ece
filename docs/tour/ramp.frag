#version 450
layout(location = 0) in float height;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler1D ramp;

void main() {
    colour = vec4(height * 0.5 + 0.25);
    if (height > 0.0)
        colour = textureLod(ramp, height, 0.0);
}
