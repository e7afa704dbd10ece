#version 450
layout(location = 0) flat in float start;
layout(location = 0) out float color;

void main() {
    float x = start;
    while (x < 100.0) {
        x *= 3.0;
    }
    color = x;
}
