#version 450

layout(location = 0) in float height;
layout(location = 0) out float density;
layout(binding = 0) uniform Fog { int layers; };

void main() {
    float sum = 0.0;
    for (int i = 0; i < layers; i++) {
        sum = sum * 0.5 + height;
    }
    density = sum;
}
