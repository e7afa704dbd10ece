#version 450
#extension GL_KHR_shader_subgroup_shuffle : require
// Any lane from any other. There is no gfx1030 code, which needs VGPRs shared between the halves of a wave.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) readonly buffer Inputs { uint inputs[256]; };
layout(set = 0, binding = 1) buffer Results { uint results[64]; };
void main() {
    uint i = gl_LocalInvocationIndex;
    results[i] = subgroupShuffle(inputs[i], inputs[i + 64u] & 63u);
}
