#define SLOT(kind, n) register(kind##n)
#define SHOW(format, ...) printf(#format, ##__VA_ARGS__)
Texture2D<float3> colours[] : SLOT(t, 0);
Texture2DArray<float> shadows : register(t0, space1);
Texture2DMS<uint2> ids;
SamplerState smooth; SamplerComparisonState nearer;
[[vk::input_attachment_index(0)]] SubpassInput under;
cbuffer Frame { row_major float3x4 view : packoffset(c1); bool on : packoffset(c0.y); }
min16float loose;
struct In { float4 at : SV_Position; centroid float2 uv : UV; nointerpolation float3 n : N; uint id : ID; };
float3 fetch(Texture2D<float3> from, float2 uv) { return from.Sample(smooth, uv, int2(1, 0)); }
float4 main(In i, float3 weights : SV_Barycentrics, uint rate : SV_ShadingRate, uint mask : SV_Coverage,
            out float depth : SV_DepthLessEqual) : SV_Target1 {
    uint status, w, h, levels;
    Texture2D<float4> any = ResourceDescriptorHeap[NonUniformResourceIndex(i.id)];
    any.GetDimensions(0, w, h, levels);
    float4 c = any.SampleBias(SamplerDescriptorHeap[1], i.uv, 1, 0, 2, status) + any.mips[1][uint2(w, h)];
    c.rgb += fetch(colours[NonUniformResourceIndex(i.id)], EvaluateAttributeSnapped(i.uv, 1));
    c += any.GatherGreen(smooth, i.uv, 0, 1, 2, w) + shadows.GatherCmp(nearer, weights, 0.5) + under.SubpassLoad();
    c.x += shadows.SampleCmpLevelZero(nearer, weights, 0.5) + any.CalculateLevelOfDetail(smooth, i.uv);
    c.xy += ids.Load(i.at.xy, 1) + ids.GetSamplePosition(rate) + ddx_fine(i.uv);
    c.xyz += GetAttributeAtVertex(i.n, 2) + mul(view, c) + lit(c.x, c.y, loose).y;
    clip(c.a - mask);
    SHOW(%f, c.x);
    depth = on && CheckAccessFullyMapped(status) ? frexp(c.x, c.y) : IsHelperLane();
    return c;
}
