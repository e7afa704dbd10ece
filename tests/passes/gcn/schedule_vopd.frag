#version 450
layout(location = 0) out vec2 color;

void main() {
    color.x = fract(gl_FragCoord.x * 0.5);
    color.y = floor(gl_FragCoord.y * 4.0);
}
