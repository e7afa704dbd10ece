#version 450
layout(location = 0) flat in float x;
layout(location = 0) out float color;

void main() {
    color = fract(x) + x;
}
