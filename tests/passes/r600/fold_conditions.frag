#version 450
layout(location = 0) flat in vec2 v;
layout(location = 0) out float color;

void main() {
    if (v.x < v.y) {
        discard;
    }
    color = 1.0;
}
