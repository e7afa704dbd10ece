#version 450
// Nested loops with every kind of jump, and more values alive across them than a small budget holds.
layout(location = 0) in vec4 start;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform Settings { int rounds; vec4 weights[4]; };

void main() {
    vec4 a = texture(picture, start.xy);
    vec4 b = texture(picture, start.zw);
    vec4 sum = vec4(0.0);
    for (int i = 0; i < rounds; i++) {
        if (a.x > float(i)) {
            sum += textureLod(picture, sum.xy, 0.0) * weights[0];
            continue;
        }
        while (sum.y < b.y) {
            sum = sum.yzwx + a * weights[1];
            if (sum.z > 9.0) {
                break;
            } else if (sum.w > 5.0) {
                b = textureLod(picture, b.xy, 0.0) * weights[2];
            }
        }
        if (sum.x > 20.0) {
            discard;
        }
    }
    colour = sum + a * b * weights[3];
}
