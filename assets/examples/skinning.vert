#version 450
// Each lane picks its own bones, so they come by vector
// loads; the camera is uniform, and comes by scalar ones.

layout(location = 0) in vec3 position;
layout(location = 1) in uvec2 joints;
layout(location = 2) in float weight;

layout(binding = 0) uniform Pose {
    mat4 camera;
    mat4 bones[32];
};

void main() {
    vec4 rest = vec4(position, 1.0);
    vec4 first = bones[joints.x % 32u] * rest;
    vec4 second = bones[joints.y % 32u] * rest;
    gl_Position = camera * mix(first, second, weight);
}
