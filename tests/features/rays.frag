#version 460
// Ray queries
#extension GL_EXT_ray_query : require
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform accelerationStructureEXT world;

void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, world, gl_RayFlagsOpaqueEXT, 255, uv.xyx, 0.0, vec3(1), 9.0);
    rayQueryProceedEXT(query);
    colour = vec4(rayQueryGetIntersectionTEXT(query, true));
}
