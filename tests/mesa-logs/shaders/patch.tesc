#version 450
layout(vertices = 3) out;
layout(push_constant) uniform Detail { float level; };
void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    gl_TessLevelOuter[gl_InvocationID] = level;
    gl_TessLevelInner[0] = level;
}
