#version 450
// One gather compares four depths at once.

layout(location = 0) in vec3 inLight;
layout(location = 0) out float visible;
layout(binding = 0) uniform sampler2DShadow depths;

void main() {
    vec4 lit = textureGather(depths, inLight.xy, inLight.z);
    vec2 size = vec2(textureSize(depths, 0));
    vec2 f = fract(inLight.xy * size - 0.5);
    visible = mix(mix(lit.w, lit.z, f.x), mix(lit.x, lit.y, f.x), f.y);
}
