#version 450
layout(location = 0) flat in float x;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(x * x, 0.25, 0.0, 1.0);
}
