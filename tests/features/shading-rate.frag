#version 460
// Variable-rate shading
#extension GL_EXT_fragment_shading_rate : require
layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(gl_ShadingRateEXT);
}
