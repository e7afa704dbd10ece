#version 450
// Float arithmetic, conversions and packing.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) readonly buffer Inputs { uint inputs[256]; };
layout(set = 0, binding = 1) buffer Results { vec4 results[384]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    float x = float(inputs[i] % 5u) * 0.375 + float(i) * 0.125 - 4.0, y = float(i) / 16.0 + 0.25;
    int exponent;
    results[6u * i] = vec4(floor(x), ceil(x), roundEven(x), fract(x));
    results[6u * i + 1u] = vec4(sin(x), cos(y), exp2(x), log2(y));
    results[6u * i + 2u] = vec4(sqrt(y), inversesqrt(y), x / y, pow(y, 1.5));
    results[6u * i + 3u] = vec4(clamp(-abs(x) * 0.5 + y, 0.0, 1.0), sign(x), smoothstep(-1.0, 2.0, x), max(max(x, y), 1.0));
    results[6u * i + 4u] = vec4(frexp(y, exponent), ldexp(x, exponent), float(int(x * 3.0)), float(uint(y * 9.0)));
    results[6u * i + 5u] = vec4(unpackHalf2x16(packHalf2x16(vec2(x, y)) ^ (i << 15)), unpackUnorm4x8(packUnorm4x8(vec4(y / 5.0)) + i).x, unpackSnorm2x16(packSnorm2x16(vec2(x, y / 5.0)) + i).y);
}
