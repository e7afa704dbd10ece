void mainImage(out vec4 colour, vec2 pixel) {
    vec2 uv = pixel / iResolution.xy;
    colour = textureLod(iChannel0, uv, uv.x > 0.75 ? 2.0 : 0.0);
}
