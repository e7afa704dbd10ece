#version 450
layout(location = 0) in vec2 centre;
void main() { gl_Position = vec4(centre, 0.0, 1.0); }
