#version 450
#extension GL_EXT_control_flow_attributes : enable
// Each fetch and each branch ends an ALU clause.

layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D picture;

void main() {
    vec2 uv = gl_FragCoord.xy / 256.0;

    // Used twice, but within one clause.
    float ripple = uv.y * 5.0;
    uv.x += (floor(sqrt(ripple)) + ripple) * 0.02;
    colour = textureLod(picture, uv, 0.0);
    colour += textureLod(picture, colour.xy + uv, 0.0);

    // Made here, and needed in a later clause.
    float glow = sqrt(colour.g) + 0.1;
    [[dont_flatten]] if (glow > 0.9)
        colour *= 0.5;
    [[dont_flatten]] if (uv.x > 0.5)
        colour.b += glow;
}
