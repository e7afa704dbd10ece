#version 450
// Integer arithmetic and bit operations, on the vector and the scalar unit.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) readonly buffer Inputs { uint inputs[256]; };
layout(set = 0, binding = 1) buffer Results { uvec4 results[384]; };
void main() {
    uint i = gl_GlobalInvocationID.x, a = inputs[i] * 2654435761u + i, b = (a >> 13) * 40503u + 7u * i;
    uint s = inputs[gl_WorkGroupID.x + 3u] * 747796405u + 12345u, t = (s >> 9) | 1u;
    uint carry, borrow, high, low;
    int signedHigh, signedLow;
    umulExtended(a, b, high, low);
    imulExtended(int(a), int(b), signedHigh, signedLow);
    results[6u * i] = uvec4(uaddCarry(a, b, carry), usubBorrow(a, b, borrow), high ^ low, signedHigh);
    results[6u * i + 1u] = uvec4(carry + 2u * borrow, a / (b | 1u), a % 7u, int(a) / int((b & 255u) + 1u));
    results[6u * i + 2u] = uvec4(findMSB(a >> (i & 31u)), findLSB(b), findMSB(int(a)), bitCount(a) + int(bitfieldReverse(b)));
    results[6u * i + 3u] = uvec4(bitfieldExtract(int(a), int(i & 15u), 9), bitfieldInsert(a, b, 5, int(i & 15u)), clamp(int(a), -1000, 70000), min(min(a, b), s));
    results[6u * i + 4u] = uvec4(s / t, findMSB(t), bitCount(s), bitfieldExtract(int(s), 7, 11));
    results[6u * i + 5u] = uvec4(abs(int(s)), int(s) >> (t & 31u), (a & 255u) * ((b >> 8) & 255u), (a << 3) + (b & ~s));
}
