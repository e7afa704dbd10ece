#version 450
layout(location = 0) in float depth;
layout(location = 1) in vec4 spare;
layout(location = 2) in vec2 uv;
layout(location = 3) flat in uint kind;
layout(push_constant) uniform Push { vec4 unused; float threshold; };
layout(binding = 0) uniform Light { vec3 tint; };
layout(binding = 1) uniform Fog { float density; };
layout(binding = 2) uniform sampler2D albedo;
layout(location = 0) out vec4 colour;

void main() {
    vec4 texel = texture(albedo, uv);
    float edge = dFdx(depth);
    if (texel.a < threshold) discard;
    colour = vec4(texel.rgb * tint, edge * density + float((kind ^ uint(gl_FragCoord.x)) & 3u));
}
