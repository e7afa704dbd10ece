#define JOIN(a, b) a ## b
#define LIGHT(n) gl_LightSource[n]
#if defined(GL_ARB_texture_rectangle) && __VERSION__ == 110
attribute vec2 offset;
#endif
uniform sampler2DShadow depths;
uniform vec4 weights[];
varying float JOIN(sha, de);

void main() {
    vec3 normal = normalize(gl_NormalMatrix * gl_Normal);
    shade = max(dot(normal, LIGHT(0).position.xyz), 0.0) * shadow2DProj(depths, gl_Vertex).r;
    gl_FrontColor = gl_Color * weights[2] + gl_DepthRange.far;
    gl_TexCoord[1] = gl_TextureMatrix[1] * gl_MultiTexCoord0 + offset.xyxy;
    gl_ClipVertex = gl_Position = ftransform();
}
