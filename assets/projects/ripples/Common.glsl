// Shadertoy puts this tab before each of the others.
#define AT(channel, pixel, x, y) texture(channel, ((pixel) + vec2(x, y)) / iResolution.xy)

float drop(vec2 pixel, vec2 centre) {
    return 1.0 - smoothstep(0.0, 6.0, distance(pixel, centre));
}
