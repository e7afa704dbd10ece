#version 450

layout(location = 0) in float a;
layout(location = 1) flat in int i;
layout(location = 0) out float color;

void main() {
    float unread[4];
    unread[i] = a;
    color = a;
}
