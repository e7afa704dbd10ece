#version 450

layout(location = 0) flat in int i;
layout(location = 1) in float pair[2];
layout(location = 0) out float color;

void main() {
    color = pair[i];
}
