#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint first[64], second[64]; };
void main() {
    uint i = gl_LocalInvocationID.x;
    bool inside = i < 40u;
    if (inside) first[i] = 1u;
    if (inside) second[i] = 2u;
}
