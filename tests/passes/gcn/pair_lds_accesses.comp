#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { float data[]; };
shared float tile[2][32];

void main() {
    uint i = gl_LocalInvocationID.x;
    tile[i & 1u][i] = data[i];
    barrier();
    data[i] = tile[0][i] * tile[1][i];
}
