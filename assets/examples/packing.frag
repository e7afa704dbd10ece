#version 450

layout(location = 0) out vec4 colour;
layout(binding = 0) uniform Grade { vec4 a, gain; };

void main() {
    // Four independent products, and a root for the t slot.
    vec4 wide = a * gain;
    float root = inversesqrt(a.w);

    // Each step waits for the one before.
    float chain = fract(wide.x + root);
    chain = floor(chain * 7.0);
    chain = max(chain, wide.y);

    colour = vec4(chain, wide.yzw);
}
