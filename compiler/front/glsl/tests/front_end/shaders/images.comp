#version 450
#extension GL_ARB_sparse_texture2 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 1) const int COUNT = 4;
layout(constant_id = 2) const bool TWICE = true;
const int PADDED = COUNT * 2 + 1;
layout(set = 0, binding = 0, r32ui) uniform uimage2D counts;
layout(set = 0, binding = 1, rg16f) uniform image2DArray layers[2];
layout(set = 0, binding = 2) writeonly uniform imageCube sky;
layout(set = 0, binding = 3, rgba8) uniform image2DMS samples;
struct Item { bvec2 flags; mat2x3 basis; float weights[3]; };
layout(set = 1, binding = 0, row_major) buffer Items { int total; Item items[]; };
shared float tile[gl_WorkGroupSize.x][PADDED];

vec4 fetch(image2DArray image, ivec3 at) { return imageLoad(image, at); }

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    Item item = items[items.length() - 1];
    item.flags.yx = not(item.flags);
    items[0] = item;
    tile[gl_LocalInvocationID.x][COUNT] = TWICE ? float(tile[0].length()) : item.basis[1][at.x];
    memoryBarrierShared();
    barrier();
    vec4 texel;
    if (sparseTexelsResidentARB(sparseImageLoadARB(layers[0], ivec3(at, 0), texel))) texel += fetch(layers[1], at.xyx);
    imageStore(sky, ivec3(imageSize(sky), 2), texel + imageLoad(samples, at, imageSamples(samples) - 1));
    uint old = imageAtomicCompSwap(counts, at, 0u, imageAtomicMax(counts, at, 3u));
    uint lanes = subgroupBallotBitCount(subgroupBallot(old > 1) & gl_SubgroupLtMask);
    lanes += subgroupClusteredMin(lanes, 4u) + subgroupQuadSwapDiagonal(lanes) + subgroupBroadcast(lanes, 1u);
    if (subgroupElect() || subgroupAllEqual(texel)) atomicMin(total, subgroupExclusiveAdd(int(lanes)));
}
