#version 450

layout(location = 0) in float a;
layout(location = 0) out float color;

float square(float x) {
    return x * x;
}

void main() {
    color = square(a);
}
