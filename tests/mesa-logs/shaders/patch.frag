#version 450
layout(location = 0) in float height;
layout(location = 0) out vec4 colour;
void main() { colour = vec4(sqrt(height), fwidth(height), 0.0, 1.0); }
