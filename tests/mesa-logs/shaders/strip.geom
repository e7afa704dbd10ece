#version 450
layout(points) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) out vec2 corner;
void main() {
    for (int index = 0; index < 3; index++) {
        corner = vec2(index & 1, index >> 1);
        gl_Position = gl_in[0].gl_Position + vec4(corner, 0.0, 0.0);
        EmitVertex();
    }
}
