#version 450
layout(binding = 0) uniform sampler2D image;
layout(location = 0) out vec4 color;

void main() {
    color = textureLod(image, fract(gl_FragCoord.xy), 0.0);
}
