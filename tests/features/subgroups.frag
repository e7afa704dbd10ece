#version 460
// Subgroup operations
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    colour = subgroupAdd(uv).xyxy;
}
