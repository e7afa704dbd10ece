#version 450
// Divergent and uniform loops, with break, continue, switch and an early return.
layout(local_size_x = 50) in;
layout(set = 0, binding = 0) readonly buffer Inputs { uint inputs[256]; };
layout(set = 0, binding = 1) buffer Results { uint results[64]; };
void main() {
    uint i = gl_GlobalInvocationID.x, sum = inputs[i];
    if (i % 11u == 3u) return;
    bool seen = false;
    for (uint outer = 0u; outer < (inputs[1] & 3u) + 3u; outer++) {
        for (uint inner = 0u; inner < i; inner++) {
            if ((inner + outer) % 3u == 1u) continue;
            if (inner * outer > 40u) { seen = !seen; break; }
            switch ((sum >> 3) & 3u) {
            case 0u: sum += inputs[inner];
            case 1u: sum = sum * 5u + 1u; break;
            default: sum ^= inner << outer;
            }
        }
        if (seen && (i & 1u) == 0u) break;
    }
    results[i] = seen ? ~sum : sum;
}
