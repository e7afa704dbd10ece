#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };

void main() {
    uint i = gl_LocalInvocationID.x;
    data[i] = sqrt(data[i]) + data[i + 64u];
}
