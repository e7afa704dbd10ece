#version 450

layout(location = 0) flat in int i;
layout(location = 0) out float color;

void main() {
    float table[2];
    table[0] = 1.0;
    table[1] = 2.0;
    color = table[i];
}
