// A pixel shader in HLSL. `t0`, `s0` and `b0` all have binding 0, as they do with DXC.
// `mul` on a column-major matrix becomes dot products or multiply-adds: swap its arguments,
// or write `row_major`, and compare the loads.

cbuffer Scene : register(b0)
{
    float3x3 worldToLight;
    float3 lightColour;
    float bands;
};

Texture2D<float3> albedo : register(t0);
SamplerState linearWrap : register(s0);

struct Surface
{
    float4 position : SV_Position;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD0;

    float Facing()
    {
        return saturate(mul(worldToLight, normalize(normal)).z);
    }
};

float4 main(Surface surface) : SV_Target
{
    float light = ceil(surface.Facing() * bands) / bands;
    float3 colour = albedo.Sample(linearWrap, surface.uv);
    return float4(colour * lerp(0.2, lightColour, light), 1);
}
