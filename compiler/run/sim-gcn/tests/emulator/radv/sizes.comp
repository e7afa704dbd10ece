#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
// Integers of 8, 16 and 64 bits.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) readonly buffer Inputs { uint inputs[256]; };
layout(set = 0, binding = 1) buffer Results { uint64_t wide[192]; i16vec2 pairs[64]; uint16_t shorts[64]; int8_t bytes[64]; };
void main() {
    uint i = gl_GlobalInvocationID.x, a = inputs[i] * 2654435761u + i, b = a * 40503u + 977u;
    uint64_t x = uint64_t(a) * uint64_t(b) + (uint64_t(i) << 40);
    wide[3u * i] = (x >> (i & 63u)) - uint64_t(b);
    wide[3u * i + 1u] = uint64_t(min(int64_t(x), int64_t(int(a)) << 20));
    wide[3u * i + 2u] = x * x;
    i16vec2 pair = unpack16(int(a));
    pairs[i] = max(pair * pair.yx + unpack16(int(b)), i16vec2(-300)) >> int16_t(2);
    shorts[i] = (uint16_t(a) >> uint16_t(i & 7u)) * uint16_t(b >> 16) - uint16_t(3);
    bytes[i] = min(int8_t(a), int8_t(b >> 8)) + int8_t(i);
}
