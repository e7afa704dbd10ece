#version 460
// Doubles
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(double(uv.x) * uv.y + 1e-9lf);
}
