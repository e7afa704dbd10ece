#version 460
#extension GL_EXT_ray_query : require
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(location = 0) in vec3 point;
layout(location = 0) out float light;

void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 0xff, point, 0.0, point, 1.0);
    rayQueryProceedEXT(query);
    light = 1.0;
}
