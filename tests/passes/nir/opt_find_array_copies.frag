#version 450

layout(location = 0) flat in int i;
layout(location = 0) out float color;
layout(binding = 0) uniform Block { float weights[4]; };

void main() {
    float copy[4] = weights;
    color = copy[i];
}
