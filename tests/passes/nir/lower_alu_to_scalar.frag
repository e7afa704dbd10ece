#version 450

layout(location = 0) in vec2 a;
layout(location = 1) in vec2 b;
layout(location = 0) out vec2 color;

void main() {
    color = a * b;
}
