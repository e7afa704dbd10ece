#version 460
// Stencil export
#extension GL_ARB_shader_stencil_export : require
layout(location = 1) flat in int number;

void main() {
    gl_FragStencilRefARB = number;
}
