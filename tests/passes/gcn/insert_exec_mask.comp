#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    if (gl_LocalInvocationID.x < 4u) {
        data[0] = 1u;
    } else {
        data[1] = 2u;
    }
}
