#version 450
layout(location = 0) flat in float x;
layout(location = 0) out float color;
layout(binding = 0) uniform sampler2D image;

void main() {
    color = x;
    if (x > 0.0) {
        color = textureLod(image, vec2(x), 0.0).x;
    }
}
