#version 450
layout(local_size_x = 64) in;
layout(push_constant) uniform Push { vec2 unused; float gain; uint shift; };
layout(set = 0, binding = 1) uniform Settings { float bias; };
layout(set = 0, binding = 4) readonly buffer Samples { float samples[]; };
layout(set = 0, binding = 5) writeonly buffer Results { float results[]; };
layout(set = 2, binding = 0, r32ui) writeonly uniform uimage2D marks;
shared float tile[64];
const uint PRIMES[20] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 7001};

void main() {
    uint own = gl_LocalInvocationID.x;
    uint place = (gl_WorkGroupID.z * gl_NumWorkGroups.y + gl_WorkGroupID.y) * gl_NumWorkGroups.x;
    place = (place + gl_WorkGroupID.x) * 64u + own;
    tile[own] = samples[place];
    barrier();
    results[place] = tile[(own + shift) & 63u] * gain + bias;
    imageStore(marks, ivec2(own & 15u, own >> 4), uvec4(PRIMES[own & 15u] + PRIMES[19u - (own >> 4)]));
}
