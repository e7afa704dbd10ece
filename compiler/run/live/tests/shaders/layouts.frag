#version 450
// Reads buffers whose layouts neither WGSL nor GLSL ES has, and textures in every way that the
// translator must rewrite.

layout(constant_id = 0) const int STEPS = 3;
const int TWICE = 2 * STEPS;

struct Lamp { vec3 colour; bool is_on; };
layout(std140, binding = 0) uniform Odd {
    float weights[4];
    mat2 turn;
    layout(row_major) mat3x2 lean;
    Lamp lamps[2];
    float time;
};
layout(push_constant) uniform Pushed { vec2 tint; };
layout(std430, binding = 1) readonly buffer Table { vec3 first; float numbers[]; };
layout(binding = 2) uniform sampler2D maps[2];
layout(binding = 3) uniform sampler2DArray layers;
layout(binding = 4) uniform sampler3D volume;
layout(binding = 5) uniform usampler2D counts;
layout(binding = 6) uniform sampler2DShadow depths;
layout(binding = 7) uniform samplerCube sky;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

vec3 look(sampler2D map, vec2 at) {
    if (at.x + at.y < 0.1) {
        discard;
    }
    return textureLod(map, at, 1.5).rgb;
}

void main() {
    int band = int(uv.y * 8.0);
    int column = int(uv.x * 4.0);
    float whole;
    vec3 shade = look(maps[1], uv);
    switch (band) {
    case 0: shade *= weights[column] * modf(time + 0.75, whole); break;
    case 1: shade = vec3(turn * uv, (lean * vec3(uv, 1.0)).y); break;
    case 2: shade = lamps[column & 1].is_on ? lamps[column & 1].colour * tint.y : first; break;
    case 3: shade = vec3(numbers[column], numbers[numbers.length() - 1], TWICE / 8.0); break;
    case 4: shade = texelFetchOffset(maps[0], ivec2(uv * 90.0 - 0.3), 0, ivec2(-3, 1)).rgb;
        shade += texelFetch(maps[0], ivec2(0), 5 + column).rgb / 4.0; break;
    case 5: shade = textureLod(layers, vec3(uv, 0.7), 0.0).rgb;
        shade *= textureLod(volume, uv.xyx, 0.0).g; break;
    case 6: shade = vec3(texelFetch(counts, ivec2(column, 3), 0).rgb) / 4.0; break;
    default:
        shade = outerProduct(vec3(uv, 0.5), uv)[1] * textureLod(sky, vec3(uv - 0.5, 1.0), 0.0).rgb;
        shade.b = textureLod(depths, vec3(uv, 0.61), 0.0);
    }
    colour = vec4(mix(shade, vec3(1.0), isnan(shade)), 1.0);
}
