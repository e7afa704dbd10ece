#version 460
// Clocks
#extension GL_ARB_shader_clock : require
layout(location = 0) out vec4 colour;

void main() {
    colour = clock2x32ARB().xyxy;
}
