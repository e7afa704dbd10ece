#version 120

uniform vec4 tint;
uniform float scale;

void main() {
    gl_FragColor = tint * scale;
}
