#version 450
// Lanes leave the loop one by one, and the wave goes on
// until the last has. Click a pixel to watch that.

layout(location = 0) out vec4 colour;

void main() {
    vec2 c = gl_FragCoord.xy / 96.0 - vec2(2.1, 1.33);
    vec2 z = c;
    int steps = 0;
    while (steps < 40 && dot(z, z) < 4.0) {
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
        steps++;
    }
    float t = float(steps % 40) / 40.0;
    colour = vec4(sqrt(t), t, 0.4 * sin(t * 3.1) + t, 1.0);
}
