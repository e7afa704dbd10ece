#version 460
#extension GL_EXT_mesh_shader : require

layout(location = 0) in vec3 tint;
layout(location = 1) in float levels[2];
layout(location = 3) perprimitiveEXT in vec2 accent;

layout(location = 0) out vec4 colour;

void main()
{
    vec3 own = vec3(accent, 0.5 * gl_PrimitiveID);
    colour = vec4(0.5 * (tint * levels[0] + own * levels[1]), 1.0);
}
