#version 450

layout(location = 0) flat in int index;
layout(location = 1) in float angle;
layout(location = 0) out vec4 colour;

float twice(float x) {
    return x * 2.0;
}

void main() {
    float scale = twice(3.0) + 1.0;
    float wasted = cos(angle);
    int offset = index * 8;
    colour = vec4(scale * angle, offset, 0.0, 1.0);
}
