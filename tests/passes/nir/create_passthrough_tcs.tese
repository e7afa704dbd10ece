#version 450

layout(triangles) in;
layout(location = 0) in float height[];

void main() {
    gl_Position = vec4(gl_TessCoord, height[0]);
}
