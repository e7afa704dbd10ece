#version 450

layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    uint x = data[0];
    uint y = x;
    if (x > 9) {
        data[1] = 1;
        y = x;
    }
    data[2] = y;
}
