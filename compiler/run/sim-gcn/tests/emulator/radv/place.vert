#version 450
layout(location = 0) in vec3 position;
layout(location = 0) out vec4 place;
void main() {
    place = vec4(position, float(gl_VertexIndex % 7) / 8.0);
}
