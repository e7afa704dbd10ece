#version 450
// Linking removes `unused`, and the work that only it needs.

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 tint;
layout(location = 0) out vec3 shade;
layout(location = 1) out float unused;

layout(binding = 0) uniform Camera { mat4 transform; };

void main() {
    gl_Position = transform * vec4(position, 1.0);
    shade = tint;
    unused = length(position);
}
