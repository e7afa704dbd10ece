#version 450
layout(local_size_x = 128) in;
layout(binding = 0) buffer Data { uint count; uint total; uint values[]; };
shared uint sums[128];
void main() {
    uint sum = 0;
    for (uint index = gl_LocalInvocationIndex; index < count; index += 128) sum += values[index];
    sums[gl_LocalInvocationIndex] = sum;
    barrier();
    if (gl_LocalInvocationIndex < 64) atomicAdd(total, sum + sums[gl_LocalInvocationIndex + 64]);
}
