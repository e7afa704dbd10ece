#version 460
// 64-bit images
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_EXT_shader_image_int64 : require
layout(local_size_x = 64) in;
layout(binding = 0, r64ui) uniform u64image2D depths;

void main() {
    imageAtomicMax(depths, ivec2(0), 1ul);
}
