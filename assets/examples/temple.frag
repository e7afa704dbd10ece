// A ring of columns round a floating sphere, with soft shadows and fog.

const float FAR = 24.0;
const vec3 SUN = vec3(0.62, 0.58, 0.53);

mat2 turn(float angle) {
    float c = cos(angle), s = sin(angle);
    return mat2(c, -s, s, c);
}

float box(vec3 p, vec3 size) {
    vec3 q = abs(p) - size;
    return length(max(q, 0.0)) + min(max(q.x, max(q.y, q.z)), 0.0);
}

float disc(vec3 p, float radius, float height) {
    return max(length(p.xz) - radius, abs(p.y) - height);
}

// Folding space gives eight columns for the price of one.
float columns(vec3 p) {
    p.xz = abs(p.xz);
    if (p.z > p.x) p.xz = p.zx;
    p.xz -= vec2(1.85, 0.77);
    float shaft = disc(p - vec3(0.0, 1.0, 0.0), 0.16, 1.0);
    float capital = box(p - vec3(0.0, 2.0, 0.0), vec3(0.24, 0.06, 0.24));
    return min(shaft, capital);
}

float stone(vec3 p) {
    float steps = min(disc(p, 2.5, 0.2), disc(p, 2.9, 0.1));
    float roof = max(disc(p - vec3(0.0, 2.16, 0.0), 2.3, 0.1), 1.7 - length(p.xz));
    return min(min(steps, roof), min(columns(p), p.y));
}

float sphere(vec3 p) {
    return length(p - vec3(0.0, 1.1 + 0.2 * sin(iTime), 0.0)) - 0.6;
}

float scene(vec3 p) {
    return min(stone(p), sphere(p));
}

vec3 normalAt(vec3 p) {
    vec2 e = vec2(0.003, 0.0);
    vec3 ahead = vec3(scene(p + e.xyy), scene(p + e.yxy), scene(p + e.yyx));
    return normalize(ahead - scene(p));
}

float march(vec3 eye, vec3 ray) {
    float t = 0.0;
    for (int i = 0; i < 64 && t < FAR; i++) {
        float d = scene(eye + ray * t);
        if (d < 0.002 * t) break;
        t += d;
    }
    return t;
}

// The nearer a ray to the sun passes to something, the darker it gets.
float shadow(vec3 p) {
    float light = 1.0;
    for (float t = 0.05; t < 5.0 && light > 0.01;) {
        float d = scene(p + SUN * t);
        light = min(light, 12.0 * d / t);
        t += clamp(d, 0.08, 0.6);
    }
    return max(light, 0.0);
}

vec3 sky(vec3 ray) {
    return mix(vec3(0.9, 0.8, 0.7), vec3(0.3, 0.5, 0.85), clamp(ray.y * 3.0, 0.0, 1.0));
}

vec3 shade(vec3 p, vec3 ray) {
    vec3 n = normalAt(p);
    bool isGold = sphere(p) < stone(p);
    vec3 paint = isGold ? vec3(0.9, 0.5, 0.1) : vec3(0.7, 0.64, 0.55);
    float sun = max(dot(n, SUN), 0.0) * shadow(p + 0.02 * n);
    float glint = pow(max(dot(reflect(ray, n), SUN), 0.0), 24.0);
    vec3 ambient = vec3(0.12, 0.16, 0.24) * (1.2 + n.y);
    return paint * (ambient + sun) + (isGold ? glint * sun : 0.0);
}

void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 uv = (2.0 * pixel - iResolution.xy) / iResolution.y;
    vec3 eye = vec3(0.0, 2.6, 6.5);
    vec3 ray = normalize(vec3(uv, -2.1));
    ray.yz *= turn(-0.25);
    mat2 orbit = turn(0.2 * iTime);
    eye.xz *= orbit;
    ray.xz *= orbit;

    float t = march(eye, ray);
    vec3 light = sky(ray);
    if (t < FAR) {
        light = mix(shade(eye + ray * t, ray), light, smoothstep(7.0, FAR, t));
    }
    colour = vec4(sqrt(light), 1.0);
}
