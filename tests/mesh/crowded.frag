#version 460
#extension GL_EXT_mesh_shader : require

layout(location = 0) in vec4 shades[3];
layout(location = 3) perprimitiveEXT flat in uint choice;

layout(location = 0) out vec4 colour;

void main()
{
    colour = shades[choice];
}
