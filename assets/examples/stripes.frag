#version 450
// A fault switch has put a wrong rule into the optimiser.
// Press Verify to find the pass, then Reduce.

layout(location = 0) out vec4 colour;

float vignette(vec2 p) {
    vec2 centred = p / 128.0 - 1.0;
    return 1.0 - 0.4 * dot(centred, centred);
}

void main() {
    int x = int(gl_FragCoord.x) - 128;
    int band = x / 16;
    float shade = float(band & 1);
    vec3 warm = vec3(0.9, 0.5, 0.2);
    vec3 cold = vec3(0.1, 0.3, 0.7);
    vec3 paint = mix(warm, cold, shade);
    paint *= vignette(gl_FragCoord.xy);
    colour = vec4(paint, 1.0);
}
