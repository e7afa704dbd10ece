#version 450

layout(location = 0) flat in int i;
layout(location = 0) out int color;

void main() {
    color = abs(i);
}
