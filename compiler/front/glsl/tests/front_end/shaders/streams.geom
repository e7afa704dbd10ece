#version 410
layout(triangles_adjacency, invocations = 2) in;
layout(points, max_vertices = 6) out;
in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; } gl_in[];
in Vertex { vec2 uv; float extra[]; } vertices[];
layout(stream = 1) out vec2 uv;

void main() {
    for (int i = 0; i < gl_in.length(); i++) {
        gl_Position = gl_in[i].gl_Position * vertices[i].extra[2];
        gl_ClipDistance[0] = gl_in[i].gl_ClipDistance[1];
        gl_ViewportIndex = gl_Layer = gl_InvocationID + gl_PrimitiveIDIn;
        uv = vertices[i].uv;
        EmitStreamVertex(1);
    }
}
