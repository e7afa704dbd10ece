#version 450
// Each way to sample, on each kind of texture.
layout(location = 0) in vec4 coord;
layout(set = 0, binding = 0) uniform sampler2D picture;
layout(set = 0, binding = 1) uniform samplerCube cube;
layout(set = 0, binding = 2) uniform sampler2DArray layers;
layout(set = 0, binding = 3) uniform sampler3D volume;
layout(set = 0, binding = 4) uniform sampler2DShadow shadow;
layout(set = 0, binding = 5) uniform sampler1DArray rows;
layout(location = 0) out vec4 colors[4];
void main() {
    colors[0] = texture(picture, coord.xy, 1.0) + 2.0 * textureLodOffset(picture, coord.xy, coord.w, ivec2(-2, 3));
    colors[1] = textureLod(cube, vec3(coord.xy - 0.47, coord.z), 0.0) + 2.0 * texture(layers, coord.xyw);
    colors[2] = textureGrad(volume, coord.xyz, vec3(0.1, 0.0, 0.3), vec3(0.0, 0.2, 0.0)) + 2.0 * textureGather(picture, coord.yx, 1);
    colors[3] = texture(rows, coord.xw) + 2.0 * texture(shadow, coord.xyz) + textureQueryLod(picture, 3.0 * coord.xy).y;
}
