#version 460
// 64-bit atomics
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Total { uint64_t total; };

void main() {
    atomicAdd(total, 1ul);
}
