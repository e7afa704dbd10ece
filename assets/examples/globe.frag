#version 460
#extension GL_EXT_mesh_shader : require

layout(location = 0) in vec3 normal;
layout(location = 1) perprimitiveEXT in float brightness;

layout(location = 0) out vec4 colour;

void main()
{
    float light = max(dot(normalize(normal), vec3(-0.48, -0.6, -0.64)), 0.0);
    colour = vec4(brightness * (0.2 + 0.8 * light) * vec3(0.35, 0.7, 1.0), 1.0);
}
