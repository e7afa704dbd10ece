#version 460
// Explicit vertex parameters
#extension GL_AMD_shader_explicit_vertex_parameter : require
layout(location = 0) __explicitInterpAMD in vec4 tint;
layout(location = 0) out vec4 colour;

void main() {
    colour = interpolateAtVertexAMD(tint, 1) * gl_BaryCoordSmoothAMD.x;
}
