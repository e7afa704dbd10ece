#version 450
// More output vertices than input ones.
layout(vertices = 4) out;
layout(location = 0) in vec4 place[];
layout(location = 0) out vec4 corner[];
void main() {
    corner[gl_InvocationID] = gl_InvocationID < 3 ? place[gl_InvocationID] : (place[1] + place[2]) * 0.75 - place[0] * 0.5;
    gl_TessLevelOuter = float[](2.0, 1.0, 3.0, 2.0);
    gl_TessLevelInner = float[](2.0, 3.0);
}
