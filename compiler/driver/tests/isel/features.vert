#version 460
#extension GL_EXT_multiview : require
layout(location = 0) in vec3 position;
layout(location = 0) out vec3 place;
layout(location = 1) flat out int pick;
void main() {
    gl_Position = vec4(position.xy, 0.5, 1.0);
    place = position;
    pick = (gl_VertexIndex + gl_InstanceIndex + gl_DrawID + gl_BaseVertex + gl_ViewIndex) & 3;
}
