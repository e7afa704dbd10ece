#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    uint i = gl_LocalInvocationID.x;
    uint value = 7u;
    if (i < 4u) {
        value = data[i];
    }
    data[i] = value;
}
