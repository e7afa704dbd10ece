#version 460
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 8) in;
struct Triple { uint first, second, third; };
layout(buffer_reference, std430) readonly buffer Inputs { Triple triples[]; };
layout(push_constant) uniform Pushed { Inputs inputs; };
layout(std430, binding = 0) buffer Results { uint results[]; };
void main() {
    int lane = int(gl_LocalInvocationIndex);
    results[lane] = inputs.triples[lane].second ^ inputs.triples[gl_LocalInvocationIndex / 2u].third ^ inputs.triples[3].first;
}
