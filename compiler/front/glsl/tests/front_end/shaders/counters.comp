#version 430
layout(local_size_x = 4) in;
layout(binding = 0) uniform atomic_uint total;
layout(binding = 1) uniform atomic_uint grid[2][3];

uint bump(atomic_uint counter) { return atomicCounterIncrement(counter); }
uint bump_row(int column, atomic_uint row[3]) { return bump(row[column]); }

void main() {
    bump(total);
    bump(grid[1][gl_LocalInvocationIndex % 3u]);
    bump_row(2, grid[gl_LocalInvocationIndex / 2u]);
}
