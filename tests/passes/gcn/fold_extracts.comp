#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { f16vec2 data[]; };

void main() {
    uint id = gl_LocalInvocationIndex;
    f16vec2 pair = data[id];
    data[id].x = pair.x + pair.y;
}
