#version 460
// Compute shaders
layout(local_size_x = 64) in;
layout(binding = 0) buffer Words { uint words[]; };

void main() {
    words[gl_LocalInvocationIndex] = 1;
}
