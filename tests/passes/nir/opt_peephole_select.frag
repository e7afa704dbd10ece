#version 450

layout(location = 0) in float a;
layout(location = 1) in float b;
layout(location = 0) out float color;

void main() {
    if (a < b)
        color = a * b;
    else
        color = a;
}
