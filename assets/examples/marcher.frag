// Code from Shadertoy can be pasted as it is.

float blend(float a, float b) {
    float h = max(0.4 - abs(a - b), 0.0);
    return min(a, b) - h * h * 0.6;
}

float scene(vec3 p) {
    vec3 orbit = vec3(cos(iTime), 0.4, sin(iTime));
    float large = length(p) - 0.8;
    float small = length(p - orbit) - 0.35;
    return min(blend(large, small), p.y + 0.8);
}

vec3 normalAt(vec3 p) {
    vec2 e = vec2(0.002, 0.0);
    return normalize(vec3(
        scene(p + e.xyy), scene(p + e.yxy), scene(p + e.yyx)
    ) - scene(p));
}

void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 uv = (2.0 * pixel - iResolution.xy) / iResolution.y;
    vec3 eye = vec3(0.0, 0.3, 3.2);
    vec3 ray = normalize(vec3(uv, -1.9));

    float t = 0.0;
    for (int i = 0; i < 48; i++) {
        float d = scene(eye + ray * t);
        if (d < 0.004 || t > 9.0) break;
        t += d;
    }

    vec3 sky = vec3(0.5, 0.65, 0.9) - 0.3 * uv.y;
    vec3 n = normalAt(eye + ray * t);
    float sun = max(dot(n, vec3(0.5, 0.7, 0.5)), 0.0);
    vec3 surface = vec3(0.9, 0.5, 0.25) * (0.15 + sun);
    colour = vec4(mix(surface, sky, smoothstep(3.5, 9.0, t)), 1.0);
}
