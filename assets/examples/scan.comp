#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
// Lanes read each other's registers. R600 cannot, and says so.

layout(local_size_x = 32) in;
layout(binding = 0) buffer Counts { uint counts[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    counts[i] = subgroupExclusiveAdd(counts[i]);
}
