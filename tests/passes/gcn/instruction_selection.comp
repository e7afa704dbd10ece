#version 450
layout(local_size_x = 64) in;
layout(push_constant) uniform Constants { uint a; uint b; };
layout(binding = 0) buffer Results { uint results[]; };

void main() {
    uint lane = gl_LocalInvocationID.x;
    results[lane] = (a ^ b) + lane;
}
