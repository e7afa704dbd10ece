// trace.comp in HLSL, which has no way to ask for a triangle's vertices.

struct Ray {
    RayDesc extent;
    uint flags; uint mask; uint accepted; uint unused;
};

struct Hit {
    uint kind; uint candidates; uint unused; float t;
    uint instance; uint customIndex; uint tableOffset; uint geometry;
    uint primitive; uint isFront; float2 barycentrics;
    float3 inObject; float padding;
    float4 inWorld;
    float4 backInObject;
    float4 onTriangle;
};

[[vk::binding(0)]] RaytracingAccelerationStructure world;
[[vk::binding(1)]] StructuredBuffer<Ray> rays;
[[vk::binding(2)]] RWStructuredBuffer<Hit> hits;

typedef RayQuery<RAY_FLAG_NONE> Query;

Query start(RaytracingAccelerationStructure structure, Ray ray) {
    Query query;
    query.TraceRayInline(structure, ray.flags, ray.mask, ray.extent);
    return query;
}

void meetSquare(inout Query query, uint primitive, float tMax) {
    float3 origin = query.CandidateObjectRayOrigin();
    float3 direction = query.CandidateObjectRayDirection();
    float t = -origin.z / direction.z;
    float2 offset = origin.xy + t * direction.xy - float2(0.5 * primitive - 0.75, 0.0);
    if (query.CommittedStatus() != COMMITTED_NOTHING) tMax = query.CommittedRayT();
    if (all(abs(offset) < 0.2) && t > query.RayTMin() && t < tMax)
        query.CommitProceduralPrimitiveHit(t);
}

[numthreads(32, 1, 1)]
void main(uint index : SV_DispatchThreadID) {
    Ray ray = rays[index];
    Query query = start(world, ray);
    // Each call makes a query of its own, and a copy is the same query.
    Query other = start(world, rays[0]);
    other.Abort();
    Query copy = query;

    Hit hit = (Hit)0;
    while (copy.Proceed()) {
        uint primitive = query.CandidatePrimitiveIndex();
        bool isAccepted = ray.accepted >> (primitive & 31) & 1;
        if (query.CandidateType() == CANDIDATE_PROCEDURAL_PRIMITIVE) {
            if (!query.CandidateProceduralPrimitiveNonOpaque() || isAccepted)
                meetSquare(query, primitive, ray.extent.TMax);
        } else {
            hit.candidates++;
            if (isAccepted) query.CommitNonOpaqueTriangleHit();
        }
    }
    hit.kind = query.CommittedStatus();
    if (hit.kind != COMMITTED_NOTHING) {
        hit.t = query.CommittedRayT();
        hit.instance = query.CommittedInstanceIndex();
        hit.customIndex = query.CommittedInstanceID();
        hit.tableOffset = query.CommittedInstanceContributionToHitGroupIndex();
        hit.geometry = query.CommittedGeometryIndex();
        hit.primitive = query.CommittedPrimitiveIndex();
        hit.inObject = query.CommittedObjectRayOrigin() + hit.t * query.CommittedObjectRayDirection();
        hit.inWorld.xyz = mul(query.CommittedObjectToWorld3x4(), float4(hit.inObject, 1.0));
        float3 position = query.WorldRayOrigin() + hit.t * query.WorldRayDirection();
        hit.backInObject.xyz = mul(float4(position, 1.0), query.CommittedWorldToObject4x3());
    }
    if (hit.kind == COMMITTED_TRIANGLE_HIT) {
        hit.isFront = query.CommittedTriangleFrontFace();
        hit.barycentrics = query.CommittedTriangleBarycentrics();
        hit.onTriangle.xyz = hit.inObject;
    }
    hits[index] = hit;
}
