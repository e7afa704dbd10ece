#version 450

layout(location = 0) flat in uint n;
layout(location = 0) out uint color;

void main() {
    color = n / 3;
}
