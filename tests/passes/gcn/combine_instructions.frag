#version 450
layout(location = 0) in vec3 v;
layout(location = 0) out float color;

void main() {
    color = clamp(min(min(v.x, v.y), v.z), 0.0, 1.0);
}
