#version 450

layout(location = 0) in float a;
layout(location = 1) in float b;
layout(location = 0) out float height;
invariant height;

void main() {
    height = a * b + a;
}
