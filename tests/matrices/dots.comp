#version 450
#extension GL_EXT_integer_dot_product : require
// Each invocation takes two factors and an accumulator, and gives every packed dot product of them.

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uint given[64][3]; };
layout(binding = 1) writeonly buffer Out { uint results[64][8]; };

void main() {
    uint i = gl_LocalInvocationIndex;
    uint a = given[i][0], b = given[i][1], c = given[i][2];
    results[i][0] = dotPacked4x8EXT(a, b) + c;
    results[i][1] = dotPacked4x8EXT(int(a), int(b)) + c;
    results[i][2] = dotPacked4x8EXT(int(a), b);
    results[i][3] = dotPacked4x8EXT(a, int(b));
    results[i][4] = dotPacked4x8AccSatEXT(b, c, a);
    results[i][5] = dotPacked4x8AccSatEXT(int(b), int(c), int(a));
    results[i][6] = dotPacked4x8AccSatEXT(int(b), c, int(a));
    results[i][7] = dotPacked4x8AccSatEXT(b, int(c), int(a));
}
