#version 450
// Edit anything: the panes follow as you type.
// Point at a line to see what it became.

layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec4 colour;

layout(binding = 0) uniform sampler2D albedo;
layout(binding = 1) uniform Light {
    vec3 direction;
    float shine;
} light;

void main() {
    vec3 base = texture(albedo, uv).rgb;
    vec3 n = normalize(normal);
    float facing = dot(n, light.direction);

    // Ambient light reaches every pixel.
    vec3 shade = base * 0.1;

    // Lanes of one wave may disagree here.
    if (facing > 0.0) {
        vec3 r = reflect(-light.direction, n);
        float glint = max(r.z, 0.0);
        shade += base * facing;
        shade += pow(glint, light.shine);
    }
    colour = vec4(shade, 1.0);
}
