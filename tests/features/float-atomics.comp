#version 460
// Float atomics
#extension GL_EXT_shader_atomic_float : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Total { float total; };
shared float sum;

void main() {
    total = atomicAdd(sum, 1.0);
}
