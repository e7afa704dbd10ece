// Shadertoy's form: no version, no precision and no main.
#if HW_PERFORMANCE == 1
#define PI acos(-1.)
#endif
mat2 turn(float a) { return mat2(cos(a + vec4(0, 11, 33, 0))); }

void mainImage(out vec4 O, vec2 U) {
    U = (U + U - iResolution.xy) / iResolution.y * turn(iTime);
    O = texture(iChannel0, U) * texture(iChannel1, U.xyy) + .5 * cos(PI * U.xyyx + iMouse);
}
