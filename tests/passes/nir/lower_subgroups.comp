#version 450
#extension GL_KHR_shader_subgroup_shuffle : require

layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    data[1] = subgroupShuffleXor(data[0], 1);
}
