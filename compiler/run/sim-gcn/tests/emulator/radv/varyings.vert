#version 450
// Attributes, uniforms, perspective and a clip distance.
layout(location = 0) in vec3 position;
layout(location = 1) in vec2 coord;
layout(set = 0, binding = 0) uniform Scene { vec4 tint; };
layout(location = 0) out vec4 smoothed;
layout(location = 1) noperspective out vec4 linear;
layout(location = 2) flat out ivec4 constant;
out float gl_ClipDistance[1];
void main() {
    float w = 1.0 + 0.5 * float(gl_VertexIndex % 3);
    gl_Position = vec4(position.xy, 0.25 + 0.25 * coord.x, 1.0) * w;
    gl_ClipDistance[0] = 0.8 - position.x;
    smoothed = vec4(coord, position.yx) + tint;
    linear = vec4(position, coord.y).wzyx * 0.5 + coord.xxyx;
    constant = ivec4(gl_VertexIndex, -gl_VertexIndex, 3 * gl_VertexIndex, 7 - gl_VertexIndex);
}
