#version 450
// Derivatives need all four lanes of a quad, even those
// that are outside the triangle.

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D leaves;

void main() {
    vec4 texel = texture(leaves, uv);
    float edge = (texel.a - 0.5) / max(fwidth(texel.a), 0.0001);
    if (edge < -0.5)
        discard;
    colour = vec4(texel.rgb, min(edge + 0.5, 1.0));
}
