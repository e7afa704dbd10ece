#version 450
out vec3 normal[];
layout(vertices = 2 + 2) out;
patch out Shared { vec4 centre; } shared_;
layout(binding = 1, offset = 4) uniform atomic_uint counters[2], spare;

uint take(atomic_uint counter) { return atomicCounterDecrement(counter); }

void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    normal[gl_InvocationID].xz = vec2(take(spare) + atomicCounter(counters[1]), gl_PatchVerticesIn);
    barrier();
    shared_.centre = gl_out[3].gl_Position + normal[0].x;
    gl_TessLevelOuter = float[](1.0, 2.0, 3.0, 4.0);
}
