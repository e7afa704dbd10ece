#version 450

layout(location = 0) in float a;
layout(location = 0) out float color;

void main() {
    float x = a;
    for (int i = 0; i < 2; i++)
        x = sqrt(x);
    color = x;
}
