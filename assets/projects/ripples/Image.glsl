// Press Play, and drag in the picture. iChannel0 is Buffer A, whose slope bends the light.
void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 slope = vec2(AT(iChannel0, pixel, 1, 0).x - AT(iChannel0, pixel, -1, 0).x,
                      AT(iChannel0, pixel, 0, 1).x - AT(iChannel0, pixel, 0, -1).x);
    vec2 tile = floor((pixel + 30.0 * slope) / 32.0);
    vec3 pool = mix(vec3(0.1, 0.4, 0.6), vec3(0.2, 0.55, 0.7), mod(tile.x + tile.y, 2.0));
    colour = vec4(pool + 1.2 * dot(slope, vec2(0.6, 0.8)), 1.0);
}
