#version 460
// AMD's ballot operations
#extension GL_AMD_shader_ballot : require
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    colour = addInvocationsNonUniformAMD(uv).xyxy;
}
