#version 450
// Two waves add up 128 numbers through the local data share.

layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer In { uint values[]; };
layout(binding = 1) writeonly buffer Out { uint sums[]; };

shared uint partial[128];

void main() {
    uint i = gl_LocalInvocationIndex;
    partial[i] = values[gl_GlobalInvocationID.x];
    for (uint stride = 64u; stride > 0u; stride /= 2u) {
        barrier();
        if (i < stride)
            partial[i] += partial[i + stride];
    }
    if (i == 0u)
        sums[gl_WorkGroupID.x] = partial[0];
}
