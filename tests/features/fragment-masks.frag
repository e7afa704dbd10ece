#version 460
// Fragment masks
#extension GL_AMD_shader_fragment_mask : require
layout(location = 1) flat in int number;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2DMS picture;

void main() {
    colour = vec4(fragmentMaskFetchAMD(picture, ivec2(number)));
}
