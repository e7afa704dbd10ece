#version 450

layout(location = 0) in float a;
layout(location = 1) in float b;
layout(location = 0) out float color;
layout(binding = 0) uniform Block { float scale; };

void main() {
    float x = a;
    do {
        x *= scale;
    } while (x < b);
    color = x;
}
