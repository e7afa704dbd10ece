// The wave equation. iChannel0 is this buffer's last frame: x is the height, and y the speed.
void mainImage(out vec4 water, in vec2 pixel) {
    water = AT(iChannel0, pixel, 0, 0);
    float around = AT(iChannel0, pixel, -2, 0).x + AT(iChannel0, pixel, 2, 0).x
        + AT(iChannel0, pixel, 0, -2).x + AT(iChannel0, pixel, 0, 2).x;
    water.y = 0.99 * (water.y + 0.4 * (around - 4.0 * water.x));
    water.x += water.y;

    if (iFrame % 20 == 0) {
        vec2 place = fract(0.4 + float(iFrame / 20) * vec2(0.38, 0.61));
        water.x -= 2.0 * drop(pixel, place * iResolution.xy);
    }
    if (iMouse.z > 0.0) water.x -= drop(pixel, iMouse.xy);
}
