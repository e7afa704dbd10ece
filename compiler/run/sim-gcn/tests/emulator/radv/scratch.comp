#version 450
// An array too large for registers, and a table in constant data.
layout(local_size_x = 96) in;
layout(set = 0, binding = 0) readonly buffer Inputs { uint inputs[256]; };
layout(set = 0, binding = 1) buffer Results { uint results[96]; };
const uint primes[24] = uint[](2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 8999);
void main() {
    uint i = gl_GlobalInvocationID.x, values[150];
    for (uint k = 0u; k < 150u; k++) values[k] = inputs[k] + k * i;
    for (uint k = 0u; k < i % 9u; k++) values[(i + 17u * k) % 150u] += primes[(i + k) % 24u];
    results[i] = values[i] ^ values[(i + 17u) % 150u] ^ values[149u - i];
}
