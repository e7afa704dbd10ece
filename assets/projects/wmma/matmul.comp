#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
// Multiplies two matrices of halves, a tile of 16 by 16 for
// each wave. No lane has a whole tile: each holds a few of
// its elements, and one v_wmma does 4096 multiplications.
//
// Select a v_wmma line to see which lane holds which
// element. Then try wave64, and gfx1201.
const uint SIDE = 64, TILE = 16;

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { float16_t a[SIDE * SIDE]; };
layout(binding = 1) readonly buffer B { float16_t b[SIDE * SIDE]; };
layout(binding = 2) writeonly buffer C { float c[SIDE * SIDE]; };

#define Tile(type, use) coopmat<type, gl_ScopeSubgroup, TILE, TILE, use>
const int BY_ROWS = gl_CooperativeMatrixLayoutRowMajor;
const int BY_COLUMNS = gl_CooperativeMatrixLayoutColumnMajor;

void main() {
    uint row = gl_WorkGroupID.x * TILE;
    // The waves of a workgroup share out the tiles of a row.
    uint step = gl_NumSubgroups * TILE;
    for (uint column = gl_SubgroupID * TILE; column < SIDE; column += step) {
        Tile(float, gl_MatrixUseAccumulator) sum =
            Tile(float, gl_MatrixUseAccumulator)(0.0);
        for (uint k = 0; k < SIDE; k += TILE) {
            Tile(float16_t, gl_MatrixUseA) left;
            Tile(float16_t, gl_MatrixUseB) right;
            coopMatLoad(left, a, row * SIDE + k, SIDE, BY_ROWS);
            // B is kept by columns, so a lane's loads are wide too.
            coopMatLoad(right, b, column * SIDE + k, SIDE, BY_COLUMNS);
            sum = coopMatMulAdd(left, right, sum);
        }
        coopMatStore(sum, c, row * SIDE + column, SIDE, BY_ROWS);
    }
}
