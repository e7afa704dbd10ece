#version 450
layout(location = 0) out float color;

void main() {
    color = fract(sqrt(gl_FragCoord.x));
}
