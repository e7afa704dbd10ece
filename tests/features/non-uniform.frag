#version 460
// Non-uniform descriptor indexing
#extension GL_EXT_nonuniform_qualifier : require
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int number;
layout(location = 0) out vec4 colour;
layout(set = 0, binding = 0) uniform sampler2D pictures[4];

void main() {
    colour = texture(pictures[nonuniformEXT(number)], uv);
}
