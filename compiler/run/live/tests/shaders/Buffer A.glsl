// Remembers all frames, the mouse and the space bar.

void mainImage(out vec4 colour, vec2 pixel) {
    colour = texelFetch(iChannel0, ivec2(pixel), 0);
    if (iFrame > 0 && pixel.x < 4.0) {
        discard;
    }
    colour.r = fract(colour.r + floor(pixel.y) / 256.0);
    colour.g = max(colour.g, float(iMouse.z > 0.0 && distance(pixel, iMouse.xy) < 6.0));
    colour.b = max(colour.b, texelFetch(iChannel1, ivec2(32, 0), 0).r);
}
