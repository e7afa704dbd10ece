#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require

// Set HALF to 0 and compare: twice the VALU instructions, and nearly twice the VGPRs.
#define HALF 1

#if HALF
#define real4 f16vec4
#else
#define real4 vec4
#endif

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Signal { real4 samples[]; };
layout(binding = 1) readonly buffer Filter { real4 taps[]; };
layout(binding = 2) writeonly buffer Result { real4 results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    real4 sums[12];
    for (int i = 0; i < 12; i++) {
        sums[i] = real4(0);
    }

    // x and y share a register and a v_pk_fma_f16, and so do z and w.
    // Repeating one component, as in tap[j], is only an op_sel.
    for (uint k = 0; k <= id % 4; k++) {
        real4 tap = taps[k];
        for (int i = 0; i < 3; i++) {
            real4 value = samples[id / 4 + i];
            for (int j = 0; j < 4; j++) {
                sums[4 * i + j] += value * tap[j];
            }
        }
    }

    for (int i = 0; i < 12; i++) {
        results[id + 64 * i] = sums[i];
    }
}
