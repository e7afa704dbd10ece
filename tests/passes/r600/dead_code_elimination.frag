#version 450
layout(location = 0) flat in float x;
layout(location = 0) out float color;
layout(binding = 0) uniform Block { float bias; };

void main() {
    color = abs(x) + bias;
}
