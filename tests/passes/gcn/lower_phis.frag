#version 450
layout(location = 0) in float x;
layout(location = 0) out float color;

void main() {
    bool is_lit = false;
    if (x > 0.0) {
        is_lit = sin(x) * cos(x) > tan(exp(x)) / log(x) + sinh(x);
    }
    color = is_lit ? x : 0.5;
}
