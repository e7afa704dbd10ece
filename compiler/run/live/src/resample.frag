#version 450
// Copies a target, upside down if FLIPS is set. If HALVES is set it makes the next mipmap level,
// of averages.

layout(binding = 0) uniform sampler2D source;
layout(location = 0) out vec4 average;

void main() {
    ivec2 finer = textureSize(source, 0);
    ivec2 size = HALVES ? max(finer / 2, 1) : finer;
    ivec2 at = ivec2(gl_FragCoord.xy);
    if (FLIPS) {
        at.y = size.y - 1 - at.y;
    }
    if (!HALVES) {
        average = texelFetch(source, at, 0);
        return;
    }

    // Where a side is odd, a texel may cover three.
    ivec2 first = at * finer / size;
    ivec2 end = (at + 1) * finer / size;
    vec4 sum = vec4(0.0);
    for (int y = first.y; y < end.y; y++) {
        for (int x = first.x; x < end.x; x++) {
            sum += texelFetch(source, ivec2(x, y), 0);
        }
    }
    average = sum / float((end.x - first.x) * (end.y - first.y));
}
