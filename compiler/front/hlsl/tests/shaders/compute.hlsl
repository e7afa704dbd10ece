struct Item { float16_t2 small; uint64_t large; int2x2 cells; };
AppendStructuredBuffer<Item> made; ConsumeStructuredBuffer<Item> taken;
globallycoherent RWByteAddressBuffer bytes; RWTexture2D<uint> counts; RWBuffer<float2> pairs;
Texture2D picture; SamplerState smooth;
[[vk::constant_id(3)]] const uint SIZE = 4;
[[vk::push_constant]] struct { uint64_t address; } push;
groupshared uint total[SIZE];
[RootSignature("RootFlags(0)")] [numthreads(8, 8, 1)]
void main(uint2 id : SV_DispatchThreadID) {
    Item item = taken.Consume();
    RayDesc ray = (RayDesc)1;
    uint old = ray.TMax;
    InterlockedMax(total[id.x], 1, old); InterlockedCompareExchange(counts[id], 1, 2, old);
    bytes.InterlockedAdd64(8, item.large); bytes.Store<Item>(16, item); item = bytes.Load<Item>(64);
    AllMemoryBarrierWithGroupSync();
    pairs[old].y += picture.Sample(smooth, id * 0.1).x + vk::RawBufferLoad<float>(push.address);
    [unroll] for (int i = 0; i < 2; i++) item.cells[i] += WavePrefixSum(id) + WaveMatch(old).xy;
    [branch] switch (old) { case 0: case 1: old = WaveMultiPrefixSum(old, WaveActiveBallot(true)); default: break; }
    counts[id] = QuadReadLaneAt(old, id.x) + f32tof16(item.small.x) + msad4(old, id, 0).x + firstbithigh(item.large)
        + pack_clamp_s8(unpack_s8s32(old)) + WaveActiveAllEqual(id).y + AddUint64(id, id).y + reversebits(item.large);
    made.Append(item);
}
