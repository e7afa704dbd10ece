#version 460
// Layers and viewports
#extension GL_ARB_shader_viewport_layer_array : require
layout(location = 0) in int layer;

void main() {
    gl_Layer = layer;
    gl_ViewportIndex = layer;
}
