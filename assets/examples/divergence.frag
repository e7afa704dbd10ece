#version 450
#extension GL_EXT_control_flow_attributes : enable

layout(location = 0) out vec4 colour;
layout(binding = 0) uniform Split { float edge; };

void main() {
    vec2 p = gl_FragCoord.xy / 256.0;
    float side = p.x;

    // Without the hint, this becomes a select.
    [[dont_flatten]] if (side < 0.49) {
        colour = vec4(sqrt(p.y), 0.4, 0.2, edge);
    } else {
        colour = vec4(0.1, 0.3, sin(p.y * 3.0), 1.0);
    }
}
