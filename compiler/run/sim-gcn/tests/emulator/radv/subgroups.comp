#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
// Reductions, scans and shuffles, with every lane active and with some.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) readonly buffer Inputs { uint inputs[256]; };
layout(set = 0, binding = 1) buffer Results { uvec4 results[256]; };
void main() {
    uint i = gl_LocalInvocationIndex, a = (inputs[i] + i * 37u) & 1023u;
    results[4u * i] = uvec4(subgroupAdd(a), subgroupInclusiveAdd(a), subgroupExclusiveMax(a), subgroupClusteredXor(a, 8u));
    results[4u * i + 1u] = uvec4(subgroupQuadBroadcast(a, 2u), subgroupShuffleXor(a, 9u), subgroupQuadSwapDiagonal(a), subgroupBroadcast(a, 41u));
    if (i % 3u != 0u) {
        results[4u * i + 2u] = uvec4(subgroupMin(a), subgroupExclusiveAdd(a), subgroupBroadcastFirst(a), subgroupAny(a > 1000u));
        uvec4 odd = subgroupBallot((a & 1u) != 0u);
        results[4u * i + 3u] = uvec4(odd.xy, subgroupBallotExclusiveBitCount(odd), subgroupElect());
    }
}
