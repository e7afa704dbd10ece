#version 450
layout(location = 0) flat in vec2 v;
layout(location = 0) out float color;

void main() {
    color = (v.x + v.y) * 2.0;
}
