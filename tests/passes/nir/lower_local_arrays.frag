#version 450

layout(location = 0) in float a;
layout(location = 1) in float b;
layout(location = 2) flat in int i;
layout(location = 0) out float color;

void main() {
    float pair[2] = float[](a, b);
    color = pair[i];
}
