#version 450
layout(local_size_x = 1024) in;
layout(binding = 0) buffer Data { vec4 data[]; };

// A workgroup this large leaves each lane 64 VGPRs on gfx900, and the array needs as many.
void main() {
    uint lane = gl_LocalInvocationID.x;
    vec4 kept[16];
    for (uint i = 0u; i < 16u; i++) {
        kept[i] = data[lane + i];
    }
    barrier();
    for (uint i = 0u; i < 16u; i++) {
        data[lane + 2u * i] = kept[i];
    }
}
