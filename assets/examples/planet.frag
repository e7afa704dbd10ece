#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    vec2 p = uv * 2.0 - 1.0;
    float depth = 0.55 - dot(p, p);
    vec3 c = vec3(0.2, 0.3, 0.9) * exp(3.0 * depth);
    if (depth > 0.0) {
        float z = sqrt(depth);
        float band = sin(18.0 * p.y + 7.0 * z);
        c = vec3(1.0, 0.6 + 0.15 * band, 0.35);
        c *= max(z - 0.8 * p.x, 0.0) + 0.1;
    }
    colour = vec4(c, 1.0);
}
