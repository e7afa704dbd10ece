#version 460
#extension GL_EXT_ray_query : require
#extension GL_EXT_ray_tracing_position_fetch : require
// Traces the chosen mesh, on a floor. Each rayQueryProceedEXT is a loop,
// which a wave leaves only when its last ray is done. The profile shows
// how few lanes work there, and which pixels cost most.

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) uniform Camera { mat4 inverseView; mat4 inverseProjection; };

const float FLOOR = -1.0, NEAR = 0.002, FAR = 100.0;
const vec3 SUN = normalize(vec3(-0.5, 0.8, 0.4));
const int SKY_RAYS = 4;

// Evenly spread over a sphere, and different in each pixel.
vec3 scatter(int ray) {
    float noise = fract(52.98 * fract(dot(gl_FragCoord.xy, vec2(0.0671, 0.00584))));
    float height = 2.0 * (float(ray) + noise) / float(SKY_RAYS) - 1.0;
    float angle = 2.4 * float(ray) + 44.0 * noise;
    return vec3(sqrt(1.0 - height * height) * vec2(cos(angle), sin(angle)), height).xzy;
}

void main() {
    vec3 eye = inverseView[3].xyz;
    vec4 ahead = inverseProjection * vec4(2.0 * uv - 1.0, 1.0, 1.0);
    vec3 gaze = normalize(mat3(inverseView) * ahead.xyz);

    float t = gaze.y < 0.0 && eye.y > FLOOR ? min((FLOOR - eye.y) / gaze.y, FAR) : FAR;
    vec3 normal = vec3(0.0, 1.0, 0.0);
    vec3 paint = vec3(0.8);

    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 0xff, eye, NEAR, gaze, t);
    rayQueryProceedEXT(query);
    if (rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT) {
        vec3 corners[3];
        rayQueryGetIntersectionTriangleVertexPositionsEXT(query, true, corners);
        normal = normalize(cross(corners[1] - corners[0], corners[2] - corners[0]));
        normal = faceforward(normal, gaze, normal);
        t = rayQueryGetIntersectionTEXT(query, true);
        paint = vec3(0.9, 0.35, 0.15);
    }
    vec3 sky = vec3(0.45, 0.6, 0.85);
    if (t >= FAR) {
        colour = vec4(sqrt(sky), 1.0);
        return;
    }
    vec3 point = eye + t * gaze;

    // For a shadow, any hit will do.
    uint anyHit = gl_RayFlagsOpaqueEXT | gl_RayFlagsTerminateOnFirstHitEXT;
    vec3 light = vec3(0.0);
    rayQueryInitializeEXT(query, scene, anyHit, 0xff, point, NEAR, SUN, FAR);
    rayQueryProceedEXT(query);
    if (rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionNoneEXT)
        light += vec3(0.8, 0.7, 0.55) * max(dot(normal, SUN), 0.0);

    for (int ray = 0; ray < SKY_RAYS; ray++) {
        vec3 away = 1.01 * normal + scatter(ray);
        rayQueryInitializeEXT(query, scene, anyHit, 0xff, point, NEAR, away, FAR);
        rayQueryProceedEXT(query);
        if (rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionNoneEXT)
            light += 0.5 * sky / float(SKY_RAYS);
    }
    colour = vec4(sqrt(mix(sky, paint * light, exp(-0.001 * t * t))), 1.0);
}
