#version 330

struct Paint { bool is_matt; vec3 colour[2]; };
uniform Paint paint;
uniform sampler2D wood;

in Surface { vec3 normal; flat int corner; } surface;
in mat2 turn;
in float heights[2];
out vec4 colour;

void main() {
    vec3 grain = textureLod(wood, turn[1], 0.0).rgb * (paint.is_matt ? paint.colour[1] : vec3(0.0));
    float corner = float(surface.corner % 5) / 4.0;
    colour.r = gl_FrontFacing ? corner : 1.0 - corner;
    colour.g = 0.5 * grain.g + 0.2 * surface.normal.y + 0.3 * gl_FragCoord.z;
    colour.b = 0.3 * heights[0] + 0.3 * heights[1] + gl_FragCoord.y / 200.0;
    colour.a = 1.0;
}
