#version 450

layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    uint doubled = gl_LocalInvocationIndex * 2;
    if (data[0] > 9)
        data[1] = doubled;
}
