#version 460
// Subgroup rotation
#extension GL_KHR_shader_subgroup_rotate : require
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    colour = subgroupRotate(uv, 1).xyxy;
}
