#version 420
struct Layer { sampler2D image; float weight; bool enabled; };
uniform Layer layers[2];
uniform mat3 basis = mat3(2.0);
uniform samplerCubeArrayShadow shadows;
uniform isampler2DRect cells;
uniform Settings { layout(row_major) mat3x2 transform; bool flags[3]; } settings[2];
noperspective centroid in vec3 uv;
out vec4 colour;
const float KERNEL[] = float[](0.25, 0.5, sqrt(0.0625));
vec2 steps[2] = vec2[](vec2(1), vec2(2));
float scale = length(basis[0]);

vec4 blend(const Layer layer, out int sign) {
    sign = -1;
    if (layer.enabled) return textureProjGradOffset(layer.image, uv, uv.xy, uv.yx, ivec2(1, -1)) * layer.weight;
    else return textureLod(layer.image, uv.xy, textureQueryLod(layer.image, uv.xy).x);
}

void main() {
    float sign, whole, gains[] = {1, 2, 3};
    precise vec4 sum = blend(layers[1], sign);
    for (int i = 0; bool more = i < KERNEL.length(); ++i) {
        switch (texelFetch(cells, ivec2(i)).x) {
        case 0: sum.wzy[i] += KERNEL[i] * gains[i] * steps[i].x;
        default: if (settings[1].flags[i] && modf(sum.x, whole) > 0.5) continue;
        case 2: case 3: break;
        case 4: do { discard; } while (true);
        }
        sum = fma(sum, vec4(mat2(-basis)), vec4(ivec4(settings[0].transform)));
    }
    uint high, low;
    umulExtended(uint(sum.x), packHalf2x16(sum.yz), high, low);
    while (true) { if (basis == inverse(basis) || (whole++, high > low)) break; else return; }
    colour = sum * scale * sign + texture(shadows, uv.xyzz, 0.5) + (basis * 2.0 + 1.0)[int(whole)].xyzz;
}
