#version 460
// Sparse textures
#extension GL_ARB_sparse_texture2 : require
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D picture;

void main() {
    if (!sparseTexelsResidentARB(sparseTextureARB(picture, uv, colour))) discard;
}
