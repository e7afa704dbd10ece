#version 450
// Each sample is needed again after the mean,
// so all of them are live at once.
#define TAPS 12

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D picture;

void main() {
    vec4 taps[TAPS];
    vec4 mean = vec4(0.0);
    for (int i = 0; i < TAPS; i++) {
        taps[i] = texture(picture, uv + float(i) * 0.01);
        mean += taps[i] / float(TAPS);
    }
    vec4 spread = vec4(0.0);
    for (int i = 0; i < TAPS; i++) {
        spread += abs(taps[i] - mean);
    }
    colour = mean + spread;
}
