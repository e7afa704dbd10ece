#version 450
// Feeds a geometry shader.
layout(quads, equal_spacing, cw) in;
layout(location = 0) in vec4 corner[];
layout(location = 0) out vec4 place;
void main() {
    place = mix(mix(corner[0], corner[1], gl_TessCoord.x), mix(corner[2], corner[3], gl_TessCoord.x), gl_TessCoord.y);
}
