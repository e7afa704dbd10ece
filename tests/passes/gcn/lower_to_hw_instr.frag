#version 450
layout(binding = 0) uniform sampler2D image;
layout(location = 0) out vec4 color;

void main() {
    color = textureLod(image, gl_FragCoord.yx, 0.0);
}
