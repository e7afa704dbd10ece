#version 450

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) buffer Bins { uint bins[16]; };

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec3 rgb = texelFetch(picture, at, 0).rgb;
    float luma = dot(rgb, vec3(0.21, 0.72, 0.07));
    atomicAdd(bins[min(uint(luma * 16.0), 15u)], 1u);
}
