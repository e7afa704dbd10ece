#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Bytes { uint8_t bytes[]; };
layout(binding = 1) writeonly buffer Words { uint words[]; };
layout(push_constant) uniform Row { uint row; };

void main() {
    uint next = gl_LocalInvocationIndex + 1u;
    words[0] = uint(bytes[row + next]) << next;
}
