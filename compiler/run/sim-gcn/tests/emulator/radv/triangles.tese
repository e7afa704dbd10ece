#version 450
layout(triangles, equal_spacing, ccw) in;
layout(location = 0) in vec4 corner[];
layout(location = 1) patch in vec4 tint;
layout(location = 0) out vec4 shade;
void main() {
    vec4 at = corner[0] * gl_TessCoord.x + corner[1] * gl_TessCoord.y + corner[2] * gl_TessCoord.z;
    gl_Position = vec4(at.xy, 0.5, 1.0);
    shade = at * at + tint + float(gl_PrimitiveID);
}
