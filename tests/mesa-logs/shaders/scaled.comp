#version 450
layout(local_size_x = 64) in;
layout(constant_id = 3) const uint FACTOR = 5;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    data[gl_GlobalInvocationID.x] ^= FACTOR;
}
