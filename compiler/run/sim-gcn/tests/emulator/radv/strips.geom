#version 450
// Two invocations, each with strips whose length depends on the primitive.
layout(triangles, invocations = 2) in;
layout(triangle_strip, max_vertices = 8) out;
layout(location = 0) in vec4 place[];
layout(location = 0) out vec4 shade;
void main() {
    vec4 middle = (place[0] + place[1] + place[2]) / 3.0;
    for (int k = 0; k < 7 + gl_PrimitiveIDIn % 2; k++) {
        vec4 corner = mix(middle, place[k % 3], 0.25 + 0.125 * float(k));
        gl_Position = vec4(corner.xy * 0.5 + vec2(float(gl_InvocationID) - 0.5, 0.0), 0.9 - 0.1 * float(k), 1.0);
        shade = corner + vec4(gl_PrimitiveIDIn, gl_InvocationID, k, 0.0);
        EmitVertex();
        if (k == 3) EndPrimitive();
    }
}
