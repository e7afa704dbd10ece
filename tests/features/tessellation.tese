#version 460
// Tessellation
layout(triangles) in;

void main() {
    gl_Position = gl_TessCoord.xyzz;
}
