#version 450

layout(location = 0) in vec4 position;
layout(location = 0) out float a;
layout(location = 1) out float b;

void main() {
    a = position.x;
    b = position.y;
    gl_Position = position;
}
