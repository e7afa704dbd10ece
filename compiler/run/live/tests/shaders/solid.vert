#version 330
// OpenGL's loose uniforms, and varyings that are a block, a matrix, an array and flat.

uniform mat4 projection;
uniform mat4 view;
uniform float time;
in vec3 position;
in vec3 normal;

out Surface { vec3 normal; flat int corner; } surface;
out mat2 turn;
out float heights[2];

void main() {
    surface.normal = normal;
    surface.corner = gl_VertexID;
    turn = mat2(normal.xy, position.xy);
    heights = float[2](position.y, fract(time));
    gl_Position = projection * view * vec4(position, 1.0);
}
