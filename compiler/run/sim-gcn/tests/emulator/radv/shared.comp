#version 450
// Several waves that meet at barriers, with shared and buffer atomics.
layout(local_size_x = 8, local_size_y = 6, local_size_z = 4) in;
layout(set = 0, binding = 0) readonly buffer Inputs { uint inputs[256]; };
layout(set = 0, binding = 1) buffer Results { uint total; int lowest; uint swapped; uint results[192]; };
shared uvec4 tile[192];
shared uint bins[8];
void main() {
    uint i = gl_LocalInvocationIndex;
    if (i < 8u) bins[i] = i;
    tile[i] = uvec4(gl_LocalInvocationID, inputs[i] + i);
    barrier();
    uvec4 other = tile[191u - i];
    atomicAdd(bins[other.w & 3u], other.x + other.y * 10u + other.z * 100u);
    atomicMax(bins[4], other.w);
    if (i == 70u) atomicCompSwap(bins[5], 5u, 99u);
    barrier();
    results[i] = bins[i & 7u] + tile[(i * 7u) % 192u].w;
    atomicAdd(total, other.y);
    atomicMin(lowest, -int(other.w & 1023u));
    if (i == 130u) results[i] = atomicCompSwap(swapped, swapped, 77u);
}
