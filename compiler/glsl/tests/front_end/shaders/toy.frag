// Shadertoy's form: no version, no precision and no main.
#define PI acos(-1.)
mat2 turn(float a) { return mat2(cos(a + vec4(0, 11, 33, 0))); }

void mainImage(out vec4 O, vec2 U) {
    U = (U + U - iResolution.xy) / iResolution.y * turn(iTime);
    O = texture(iChannel0, U) + .5 * cos(PI * U.xyyx + iMouse);
}
