#version 450
// Invocations that read each other's outputs, and a per-patch output.
layout(vertices = 3) out;
layout(location = 0) in vec4 place[];
layout(location = 0) out vec4 corner[];
layout(location = 1) patch out vec4 tint;
void main() {
    corner[gl_InvocationID] = place[gl_InvocationID] * 0.875 + place[(gl_InvocationID + 1) % 3] * 0.125;
    barrier();
    tint = corner[1] * 0.5 + float(gl_PrimitiveID);
    gl_TessLevelOuter = float[](2.0, 3.0, 1.0 + float(gl_PrimitiveID % 4), 0.0);
    gl_TessLevelInner[0] = 4.0;
}
