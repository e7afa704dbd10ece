#version 460
// Derivatives in compute shaders
#extension GL_NV_compute_shader_derivatives : require
layout(local_size_x = 64, derivative_group_linearNV) in;
layout(binding = 0) buffer Numbers { float numbers[]; };

void main() {
    numbers[gl_LocalInvocationIndex] = dFdx(numbers[gl_LocalInvocationIndex]);
}
