// trace.comp in WGSL, with wgpu's extensions. It can't ask whether a procedural shape is opaque, so
// its rays must skip those.
enable wgpu_ray_query;
enable wgpu_ray_query_vertex_return;

struct Ray {
    origin: vec3f, t_min: f32,
    direction: vec3f, t_max: f32,
    flags: u32, mask: u32, accepted: u32, unused: u32,
}

struct Hit {
    kind: u32, candidates: u32, unused: u32, t: f32,
    instance: u32, custom_index: u32, table_offset: u32, geometry: u32,
    primitive: u32, is_front: u32, barycentrics: vec2f,
    in_object: vec3f,
    in_world: vec3f,
    back_in_object: vec3f,
    on_triangle: vec3f,
}

@group(0) @binding(0) var world: acceleration_structure<vertex_return>;
@group(0) @binding(1) var<storage> rays: array<Ray>;
@group(0) @binding(2) var<storage, read_write> hits: array<Hit>;

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let ray = rays[id.x];
    var query: ray_query<vertex_return>;
    let desc = RayDesc(ray.flags, ray.mask, ray.t_min, ray.t_max, ray.origin, ray.direction);
    rayQueryInitialize(&query, world, desc);
    var hit: Hit;
    while rayQueryProceed(&query) {
        hit.candidates++;
        let primitive = rayQueryGetCandidateIntersection(&query).primitive_index;
        if ((ray.accepted >> (primitive & 31u)) & 1u) != 0u {
            rayQueryConfirmIntersection(&query);
        }
    }
    let found = rayQueryGetCommittedIntersection(&query);
    if found.kind == RAY_QUERY_INTERSECTION_TRIANGLE {
        let in_object = found.world_to_object * vec4(ray.origin + found.t * ray.direction, 1.0);
        let weights = vec3(1.0 - found.barycentrics.x - found.barycentrics.y, found.barycentrics);
        let corners = getCommittedHitVertexPositions(&query);
        hit = Hit(
            1u, hit.candidates, 0u, found.t,
            found.instance_index, found.instance_custom_data, found.sbt_record_offset,
            found.geometry_index, found.primitive_index, u32(found.front_face), found.barycentrics,
            in_object, found.object_to_world * vec4(in_object, 1.0), in_object,
            mat3x3(corners[0], corners[1], corners[2]) * weights,
        );
    }
    hits[id.x] = hit;
}
