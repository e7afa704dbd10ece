#version 460
// Demotion and termination
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    if (uv.x > 0.5) demote;
    colour = dFdx(uv).xyxy;
}
