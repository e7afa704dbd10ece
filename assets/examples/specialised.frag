#version 450
// Change the constants under Options, and the loop is
// unrolled anew.

layout(constant_id = 0) const int OCTAVES = 3;
layout(constant_id = 1) const bool RIDGED = false;

layout(location = 0) in float x;
layout(location = 0) out float height;

void main() {
    height = 0.0;
    for (int i = 0; i < OCTAVES; i++) {
        float wave = sin(x * float(1 << i));
        height += (RIDGED ? abs(wave) : wave) / float(1 << i);
    }
}
