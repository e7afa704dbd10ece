#version 120

void main() {
    gl_FrontColor = gl_Color;
    gl_Position = gl_Vertex;
}
