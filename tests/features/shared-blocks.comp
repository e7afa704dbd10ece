#version 460
// Blocks of shared memory
#extension GL_EXT_shared_memory_block : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Words { uint words[]; };
shared Floats { float floats[64]; };
shared Bits { uint bits[64]; };

void main() {
    floats[gl_LocalInvocationIndex] = words[0];
    barrier();
    words[1] = bits[3];
}
