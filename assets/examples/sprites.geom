#version 450
// Turns each point into a square.

layout(points) in;
layout(triangle_strip, max_vertices = 4) out;
layout(location = 0) out vec2 corner;

void main() {
    for (int i = 0; i < 4; i++) {
        corner = vec2(i & 1, i >> 1) * 2.0 - 1.0;
        gl_Position = gl_in[0].gl_Position + vec4(corner * 0.3, 0, 0);
        EmitVertex();
    }
}
