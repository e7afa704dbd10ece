#version 450

layout(location = 0) in float a;
layout(location = 1) in float b;
layout(location = 0) out vec2 color;

void main() {
    color = vec2(a, b).yx;
}
