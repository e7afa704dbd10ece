#version 450
#extension GL_EXT_control_flow_attributes : enable
// Each fetch ends an ALU clause, yet values live on past it.

layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D picture;

void main() {
    vec2 uv = gl_FragCoord.xy / 256.0;
    float weight = fract(uv.x * 3.0) + 0.25;
    vec4 sum = textureLod(picture, uv, 0.0);
    float fade = sum.g * uv.y + 0.1;
    sum += textureLod(picture, sum.xy + uv, 0.0) * weight;
    [[dont_flatten]] if (uv.x > 0.5) {
        float boost = fade * fade + sum.b;
        sum += textureLod(picture, sum.yx * boost, 0.0) * boost;
    }
    colour = sum * fade;
}
