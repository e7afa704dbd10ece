#version 460
// AMD's cube faces and time
#extension GL_AMD_gcn_shader : require
#extension GL_ARB_gpu_shader_int64 : require
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(cubeFaceIndexAMD(uv.xyx) + uint(timeAMD()));
}
