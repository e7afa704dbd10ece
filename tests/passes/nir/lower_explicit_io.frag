#version 450

layout(location = 0) flat in int i;
layout(location = 0) out float color;
layout(binding = 0) uniform Block {
    vec4 tint;
    float weights[8];
};

void main() {
    color = weights[i];
}
