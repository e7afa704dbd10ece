#version 450
// One triangle over the whole picture.
layout(location = 0) out vec4 coord;
void main() {
    vec2 at = vec2((gl_VertexIndex << 1) & 2, gl_VertexIndex & 2);
    gl_Position = vec4(2.0 * at - 1.0, 0.5, 1.0);
    coord = vec4(at, at.x * 0.75 - at.y * 0.5, at.y * 2.0 + 0.125);
}
