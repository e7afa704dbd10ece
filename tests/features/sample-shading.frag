#version 460
// Sample shading
layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(gl_SamplePosition, gl_SampleID, gl_SampleMaskIn[0]);
}
