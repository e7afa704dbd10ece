#version 460
// Post-depth coverage
#extension GL_ARB_post_depth_coverage : require
layout(post_depth_coverage) in;
layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(gl_SampleMaskIn[0]);
}
