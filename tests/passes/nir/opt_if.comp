#version 450

layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    for (uint i = 0; i < data[0]; i++)
        data[i + 1] = i;
}
