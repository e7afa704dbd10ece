#version 460
// Barycentric coordinates
#extension GL_EXT_fragment_shader_barycentric : require
layout(location = 0) out vec4 colour;

void main() {
    colour = gl_BaryCoordEXT.xyzz;
}
