#version 450

layout(location = 0) in float a;
layout(location = 1) in float b;
layout(location = 2) flat in int i;
layout(location = 0) out float color;

struct Light {
    float scale;
    float weights[2];
};

void main() {
    Light light;
    light.weights = float[](a, b);
    light.scale = b;
    color = light.weights[i] * light.scale;
}
