#version 450

layout(location = 0) in float a;
layout(location = 0) out float color;
layout(binding = 0) uniform Block { float scale; };

void main() {
    color = a * (scale * scale);
}
