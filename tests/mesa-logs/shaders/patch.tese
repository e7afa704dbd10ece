#version 450
layout(triangles) in;
layout(location = 0) out float height;
void main() {
    height = gl_TessCoord.x * gl_TessCoord.y;
    gl_Position = mix(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_TessCoord.z);
}
