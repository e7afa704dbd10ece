#version 450
// Transposes a matrix through a tile in shared memory.
//
// The tile is as wide as LDS has banks, so a column lies in
// one bank, and is read one lane at a time. Select the hot
// line to see it. Then make PAD 1 to shift each row a bank.
#ifndef PAD
#define PAD 0
#endif

const uint SIDE = 128, TILE = 32, ROWS = 8;

layout(local_size_x = TILE, local_size_y = ROWS) in;
layout(binding = 0) readonly buffer In { float matrix[SIDE * SIDE]; };
layout(binding = 1) writeonly buffer Out { float transposed[SIDE * SIDE]; };

shared float tile[TILE][TILE + PAD];

void main() {
    uvec2 corner = gl_WorkGroupID.xy * TILE;
    uint x = gl_LocalInvocationID.x;
    for (uint row = 0; row < TILE; row += ROWS) {
        uint y = gl_LocalInvocationID.y + row;
        tile[y][x] = matrix[(corner.y + y) * SIDE + corner.x + x];
    }
    barrier();
    for (uint row = 0; row < TILE; row += ROWS) {
        uint y = gl_LocalInvocationID.y + row;
        float value = tile[x][y];
        transposed[(corner.x + y) * SIDE + corner.y + x] = value;
    }
}
