#version 460
#extension GL_EXT_mesh_shader : require

layout(location = 0) perprimitiveEXT in vec3 tint;
layout(location = 0) out vec4 colour;

void main()
{
    colour = vec4(tint, 1.0);
}
