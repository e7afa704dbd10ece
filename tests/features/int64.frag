#version 460
// 64-bit integers
#extension GL_ARB_gpu_shader_int64 : require
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int number;
layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(int64_t(uv.x) / number);
}
