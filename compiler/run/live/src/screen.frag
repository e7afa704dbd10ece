#version 450
// Makes a picture of the first target, upside down if FLIPS is set. Its alpha is 0 where any of the
// targets has the colour OVERRUN.

layout(binding = 0) uniform sampler2D targets[5];
layout(location = 0) out vec4 picture;

bool has_overrun(sampler2D target, ivec2 at) {
    return texelFetch(target, at, 0) == OVERRUN;
}

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    if (FLIPS) {
        at.y = textureSize(targets[0], 0).y - 1 - at.y;
    }
    vec3 colour = texelFetch(targets[0], at, 0).rgb;
    bool is_void = has_overrun(targets[0], at) || has_overrun(targets[1], at)
        || has_overrun(targets[2], at) || has_overrun(targets[3], at)
        || has_overrun(targets[4], at);
    picture = vec4(mix(colour, vec3(0.0), isnan(colour)), is_void ? 0.0 : 1.0);
}
