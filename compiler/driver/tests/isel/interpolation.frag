#version 460
layout(location = 0) in vec3 place;
layout(location = 0) out vec4 moved;
void main() {
    moved = vec4(interpolateAtSample(place.xy, 0), 0.0, gl_HelperInvocation);
    if (place.x > 0.0) moved.z = interpolateAtOffset(place.y, vec2(0.25, -0.375));
}
