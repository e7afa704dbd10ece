#version 460
#extension GL_EXT_ray_query : require
#extension GL_EXT_ray_flags_primitive_culling : require
#extension GL_EXT_ray_tracing_position_fetch : require
// Traces each ray, and writes down all that can be asked about its hit.
//
// STORAGE chooses how the query is kept: 0 alone, 1 in an array with a dynamic index, and 2 alive
// at the same time as another.

layout(primitive_culling);
layout(local_size_x = 32) in;

struct Ray {
    vec3 origin; float tMin;
    vec3 direction; float tMax;
    uint flags; uint mask;
    // A candidate is accepted if its primitive's index, modulo 32, is one of these bits.
    uint accepted; uint unused;
};

struct Hit {
    uint kind; uint candidates; uint unused; float t;
    int instance; int customIndex; uint tableOffset; int geometry;
    int primitive; uint isFront; vec2 barycentrics;
    vec3 inObject; float padding;
    vec4 inWorld;
    vec4 backInObject;
    vec4 onTriangle;
};

layout(binding = 0) uniform accelerationStructureEXT world;
layout(binding = 1) readonly buffer Rays { Ray rays[]; };
layout(binding = 2) writeonly buffer Hits { Hit hits[]; };

void start(rayQueryEXT query, accelerationStructureEXT structure, Ray ray) {
    rayQueryInitializeEXT(
        query, structure, ray.flags, ray.mask, ray.origin, ray.tMin, ray.direction, ray.tMax);
}

// Every procedural shape is the square that cuts its box in half, at z = 0.
void meetSquare(rayQueryEXT query, int primitive, float tMax) {
    vec3 origin = rayQueryGetIntersectionObjectRayOriginEXT(query, false);
    vec3 direction = rayQueryGetIntersectionObjectRayDirectionEXT(query, false);
    float t = -origin.z / direction.z;
    vec2 offset = origin.xy + t * direction.xy - vec2(0.5 * float(primitive) - 0.75, 0.0);
    if (rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT)
        tMax = rayQueryGetIntersectionTEXT(query, true);
    if (max(abs(offset.x), abs(offset.y)) < 0.2 && t > rayQueryGetRayTMinEXT(query) && t < tMax)
        rayQueryGenerateIntersectionEXT(query, t);
}

Hit finish(rayQueryEXT query, Ray ray) {
    vec4 none = vec4(0.0);
    Hit hit = Hit(0, 0, 0, 0.0, 0, 0, 0, 0, 0, 0, none.xy, none.xyz, 0.0, none, none, none);
    while (rayQueryProceedEXT(query)) {
        int primitive = rayQueryGetIntersectionPrimitiveIndexEXT(query, false);
        bool isAccepted = (ray.accepted >> (primitive & 31) & 1u) != 0u;
        if (rayQueryGetIntersectionTypeEXT(query, false) == gl_RayQueryCandidateIntersectionAABBEXT) {
            if (rayQueryGetIntersectionCandidateAABBOpaqueEXT(query) || isAccepted)
                meetSquare(query, primitive, ray.tMax);
        } else {
            hit.candidates++;
            if (isAccepted) rayQueryConfirmIntersectionEXT(query);
        }
    }
    hit.kind = rayQueryGetIntersectionTypeEXT(query, true);
    if (hit.kind == gl_RayQueryCommittedIntersectionNoneEXT) return hit;

    hit.t = rayQueryGetIntersectionTEXT(query, true);
    hit.instance = rayQueryGetIntersectionInstanceIdEXT(query, true);
    hit.customIndex = rayQueryGetIntersectionInstanceCustomIndexEXT(query, true);
    hit.tableOffset = rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT(query, true);
    hit.geometry = rayQueryGetIntersectionGeometryIndexEXT(query, true);
    hit.primitive = rayQueryGetIntersectionPrimitiveIndexEXT(query, true);
    hit.inObject = rayQueryGetIntersectionObjectRayOriginEXT(query, true)
        + hit.t * rayQueryGetIntersectionObjectRayDirectionEXT(query, true);
    hit.inWorld.xyz = rayQueryGetIntersectionObjectToWorldEXT(query, true) * vec4(hit.inObject, 1.0);
    vec3 point = rayQueryGetWorldRayOriginEXT(query) + hit.t * rayQueryGetWorldRayDirectionEXT(query);
    hit.backInObject.xyz = rayQueryGetIntersectionWorldToObjectEXT(query, true) * vec4(point, 1.0);
    if (hit.kind == gl_RayQueryCommittedIntersectionTriangleEXT) {
        hit.isFront = uint(rayQueryGetIntersectionFrontFaceEXT(query, true));
        vec2 weights = rayQueryGetIntersectionBarycentricsEXT(query, true);
        hit.barycentrics = weights;
        vec3 corners[3];
        rayQueryGetIntersectionTriangleVertexPositionsEXT(query, true, corners);
        hit.onTriangle.xyz = (1.0 - weights.x - weights.y) * corners[0]
            + weights.x * corners[1] + weights.y * corners[2];
    }
    return hit;
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    Ray ray = rays[index];
#if STORAGE == 1
    rayQueryEXT queries[3];
    start(queries[index % 3], world, ray);
    start(queries[(index + 1) % 3], world, rays[0]);
    hits[index] = finish(queries[index % 3], ray);
#elif STORAGE == 2
    rayQueryEXT query, other;
    start(query, world, ray);
    start(other, world, rays[0]);
    bool isWaiting = rayQueryProceedEXT(other);
    hits[index] = finish(query, ray);
    if (isWaiting) rayQueryTerminateEXT(other);
    if (rayQueryProceedEXT(other)) hits[index].kind = ~0u;
#else
    rayQueryEXT query;
    start(query, world, ray);
    hits[index] = finish(query, ray);
#endif
}
