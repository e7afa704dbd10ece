#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Half floats: alone, in pairs and mixed with floats. Every value is exact.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) readonly buffer Inputs { uint inputs[256]; };
layout(set = 0, binding = 1) buffer Results { vec4 results[128]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    f16vec2 a = f16vec2(float(i) * 0.25 - 5.0, float(inputs[i] & 7u)), b = f16vec2(i & 3u, i >> 3);
    f16vec2 c = min(a * b.yx - b, f16vec2(20.0));
    results[2u * i] = vec4(c, floor(-abs(a.x)), float(a.y) * float(c.y) + float(i));
    results[2u * i + 1u] = vec4(c.x < a.y ? a.x : b.y, int16_t(c.x), clamp(a.x, 0.0hf, 1.0hf), fract(a.x));
}
