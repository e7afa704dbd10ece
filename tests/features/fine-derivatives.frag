#version 460
// Fine derivatives
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    colour = dFdxFine(uv).xyxy;
}
