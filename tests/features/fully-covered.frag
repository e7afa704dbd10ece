#version 460
// Fully covered fragments
#extension GL_NV_conservative_raster_underestimation : require
layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(gl_FragFullyCoveredNV);
}
