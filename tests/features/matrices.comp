#version 460
// Cooperative matrices
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Numbers { float numbers[]; };

void main() {
    coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> tile;
    coopMatLoad(tile, numbers, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
    coopMatStore(tile, numbers, 256, 16, gl_CooperativeMatrixLayoutColumnMajor);
}
