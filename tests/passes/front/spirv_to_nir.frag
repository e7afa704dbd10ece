#version 450

layout(location = 0) in float brightness;
layout(location = 0) out float colour;

void main() {
    if (brightness > 0.5) {
        colour = 1.0;
    }
}
