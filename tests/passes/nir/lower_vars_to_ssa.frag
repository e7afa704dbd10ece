#version 450

layout(location = 0) in float a;
layout(location = 1) in float b;
layout(location = 0) out float color;

void main() {
    float x = a;
    if (a < b)
        x = b;
    color = x;
}
