#version 450

layout(location = 0) in vec2 v;
layout(location = 1) flat in int i;
layout(location = 0) out float color;

void main() {
    color = v[i];
}
