#version 450
layout(location = 0) in float a;
layout(location = 1) in float b;
layout(location = 2) in float t;
layout(location = 0) out float result;
void main() {
    result = mix(a, b, t);
}
