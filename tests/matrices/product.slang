// What product.comp does for halves that are summed in floats and lie by rows, in Slang.
using namespace linalg;

StructuredBuffer<int> a;
StructuredBuffer<int> b;
RWStructuredBuffer<int> c;

#define Matrix(type, use) CoopMat<type, MemoryScope.Subgroup, 16, 16, CoopMatMatrixUse.use>
typealias Sum = Matrix(float, MatrixAccumulator);
typealias Whole = linalg.CoopMat<int, MemoryScope::Subgroup, 16, 16,
                                 linalg.CoopMatMatrixUse.MatrixAccumulator>;
static const CoopMatMatrixLayout BY_ROWS = CoopMatMatrixLayout.RowMajor;

groupshared half shared_a[512];
groupshared half shared_b[512];

Sum plus_one(Sum sum) {
    for (int i = 0; i < Sum.GetLength(); i++) {
        sum[i] += 1;
    }
    return sum;
}

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint index : SV_GroupIndex) {
    for (uint i = index; i < 512; i += 64) {
        shared_a[i] = half(a[i]);
        shared_b[i] = half(b[i]);
    }
    GroupMemoryBarrierWithGroupSync();
    if (index >= WaveGetLaneCount()) {
        return;
    }
    var sum = Sum(Whole::Load<BY_ROWS>(c, 0, 16));
    for (uint start = 0; start < 512; start += 256) {
        let left = Matrix(half, MatrixA).Load<BY_ROWS>(shared_a, start, 16);
        let right = coopMatLoad<half, MemoryScope.Subgroup, 16, 16, CoopMatMatrixUse.MatrixB,
                                BY_ROWS>(shared_b, start, 16);
        sum = linalg.coopMatMulAdd<float, false>(left, right, sum);
    }
    Sum three;
    three.fill(3);
    var result = plus_one(-sum * 2 + sum);
    result -= three;
    Whole(result).Store<BY_ROWS>(c, 0, 16);
}
