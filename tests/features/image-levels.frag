#version 460
// Mip levels of storage images
#extension GL_AMD_shader_image_load_store_lod : require
layout(location = 1) flat in int number;
layout(location = 0) out vec4 colour;
layout(binding = 0, rgba8) uniform image2D picture;

void main() {
    colour = imageLoadLodAMD(picture, ivec2(0), number);
}
