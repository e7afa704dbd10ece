#version 460
// Ray queries
#extension GL_EXT_ray_query : require
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(location = 0) out vec4 colour;

void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, 0, 0xff, gl_FragCoord.xyz, 0.0, vec3(1.0), 9.0);
    colour = vec4(rayQueryProceedEXT(query));
}
