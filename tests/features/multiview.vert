#version 460
// Multiview
#extension GL_OVR_multiview2 : require
layout(num_views = 2) in;

void main() {
    gl_Position = vec4(gl_ViewID_OVR);
}
