#version 450

layout(location = 0) in float a;
layout(location = 0) out float color;

void main() {
    bool is_squared = true;
    if (is_squared)
        color = a * a;
    else
        color = sqrt(a);
}
