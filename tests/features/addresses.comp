#version 460
// Buffer device addresses
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(buffer_reference) buffer Word { uint value; };
layout(push_constant) uniform Address { Word word; };

void main() {
    word.value = 1;
}
