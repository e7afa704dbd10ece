#version 450
// Each kind of interpolation, derivatives, discard and depth.
layout(location = 0) in vec4 smoothed;
layout(location = 1) noperspective in vec4 linear;
layout(location = 2) flat in ivec4 constant;
layout(location = 0) out vec4 first;
layout(location = 1) out vec4 second;
void main() {
    first = smoothed + dFdxFine(linear) * 8.0 + dFdyCoarse(smoothed) * 4.0;
    if ((int(gl_FragCoord.x) + int(gl_FragCoord.y)) % 5 == 0) discard;
    second = vec4(constant) + vec4(gl_FragCoord.zw, gl_FrontFacing, 0.0);
    gl_FragDepth = 0.5 + 0.1 * linear.x;
}
