#version 120

uniform sampler2D depth;
varying vec2 uv;

void main() {
    gl_FragColor = texture2D(depth, uv);
}
