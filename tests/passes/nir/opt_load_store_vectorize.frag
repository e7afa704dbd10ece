#version 450

layout(location = 0) out float color;
layout(binding = 0) uniform Block {
    float scale;
    float bias;
};

void main() {
    color = scale * bias;
}
