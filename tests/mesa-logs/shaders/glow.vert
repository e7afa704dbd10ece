#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 extra;
layout(location = 2) in uint kind_in;
layout(location = 0) out float depth;
layout(location = 1) out vec4 spare;
layout(location = 2) out vec2 uv;
layout(location = 3) flat out uint kind;

void main() {
    gl_Position = position;
    depth = extra.z;
    spare = extra * position;
    uv = extra.xy;
    kind = kind_in;
}
