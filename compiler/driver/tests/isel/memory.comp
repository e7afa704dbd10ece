#version 460
layout(local_size_x = 4, local_size_y = 2, local_size_z = 2) in;
layout(push_constant) uniform Pushed { float table[40]; float last; };
layout(std430, binding = 0) buffer Results { uint largest; float results[]; };
layout(binding = 1, r32ui) uniform uimage2D counters;
shared uint owner;
const int PRIMES[20] = int[](2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71);
void main() {
    uint lane = gl_LocalInvocationIndex;
    float spilled[100];
    for (uint index = 0; index < 100; index++) spilled[index * 7u % 100u] = float(index + lane);
    if (lane == 0u) owner = 3u;
    barrier();
    if (lane == 5u) atomicCompSwap(owner, 3u, 9u);
    barrier();
    atomicMax(largest, lane + gl_NumWorkGroups.x);
    imageAtomicAdd(counters, ivec2(gl_LocalInvocationID.xy), 1u);
    if (gl_WorkGroupID == uvec3(0))
        results[lane] = table[lane + 2u] + last + float(PRIMES[lane]) + spilled[lane * 5u] + float(owner + results.length());
}
