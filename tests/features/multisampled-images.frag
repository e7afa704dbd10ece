#version 460
// Multisampled storage images
layout(location = 1) flat in int number;
layout(binding = 0, rgba8) uniform image2DMS picture;

void main() {
    imageStore(picture, ivec2(number), 1, vec4(1));
}
