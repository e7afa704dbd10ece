#version 450

layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    if (gl_LocalInvocationIndex > 9)
        return;
    data[0] = 1;
}
