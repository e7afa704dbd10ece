#version 450
#extension GL_GOOGLE_include_directive : require
#include "colour.glsl"

layout(location = 0) in vec3 radiance;
layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(encode(compress(radiance)), 1.0);
}
