#version 450
layout(location = 0) in vec2 v;
layout(location = 0) out float color;

void main() {
    color = max(-v.x, abs(v.y));
}
