#version 450

layout(location = 0) in float a;
layout(location = 0) out float height;

void main() {
    height = a;
    gl_Position = vec4(a);
}
