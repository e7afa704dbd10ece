#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Multiplies 16 by 32 and 32 by 16 in two steps, and works on the result's elements.
//
// The macros: the element types A_TYPE, B_TYPE and C_TYPE; ORDER, 0 or 1, in which all matrices lie
// in memory; and FLAGS for the product.

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { int a[512]; };
layout(binding = 1) readonly buffer B { int b[512]; };
layout(binding = 2) buffer C { int c[256]; };
layout(binding = 3) writeonly buffer Copy { int copy_of_a[256]; };

layout(constant_id = 0) const uint SIDE = 16;
#define Matrix(type, use) coopmat<type, gl_ScopeSubgroup, SIDE, SIDE, use>
#define Accumulator Matrix(C_TYPE, gl_MatrixUseAccumulator)

shared A_TYPE shared_a[512];
shared B_TYPE shared_b[512];
shared A_TYPE stored_a[256];

Accumulator plus_one(Accumulator sum) {
    for (int i = 0; i < sum.length(); i++) {
        sum[i] += C_TYPE(1);
    }
    return sum;
}

void main() {
    for (uint i = gl_LocalInvocationIndex; i < 512; i += 64) {
        shared_a[i] = A_TYPE(a[i]);
        shared_b[i] = B_TYPE(b[i]);
    }
    barrier();
    if (gl_SubgroupID == 0) {
        Matrix(int, gl_MatrixUseAccumulator) given;
        coopMatLoad(given, c, 0, 16, ORDER);
        Accumulator sum = Accumulator(given);
        Matrix(A_TYPE, gl_MatrixUseA) left;
        // The compiler cannot know that this is 2.
        for (uint step = 0; step < gl_NumWorkGroups.x + 1; step++) {
            Matrix(B_TYPE, gl_MatrixUseB) right;
            coopMatLoad(left, shared_a, 256 * step, 16, ORDER);
            coopMatLoad(right, shared_b, 256 * step, 16, ORDER);
            sum = coopMatMulAdd(left, right, sum, FLAGS);
        }
        Accumulator result = plus_one(-sum * C_TYPE(2) + sum);
        result -= Accumulator(3);
        coopMatStore(Matrix(int, gl_MatrixUseAccumulator)(result), c, 0, 16, ORDER);
        coopMatStore(left, stored_a, 0, 16, 1 - ORDER);
    }
    barrier();
    for (uint i = gl_LocalInvocationIndex; i < 256; i += 64) {
        copy_of_a[i] = int(stored_a[i]);
    }
}
