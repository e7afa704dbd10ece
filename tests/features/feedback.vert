#version 460
// Transform feedback and vertex streams
layout(location = 0) in vec4 position;
layout(location = 0, xfb_offset = 0) out vec4 captured;

void main() {
    captured = position;
}
