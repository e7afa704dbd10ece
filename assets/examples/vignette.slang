// A whole pipeline in one file of Slang. The `uniform` parameter is a push constant, and the
// varyings need no semantics.

struct Corner
{
    float4 position : SV_Position;
    float2 uv;

    __init(float2 at)
    {
        position = float4(at * 2 - 1, 0, 1);
        uv = at;
    }
};

Sampler2D picture;

// One triangle that covers the screen.
[shader("vertex")]
Corner vertexMain(uint id : SV_VertexID)
{
    return Corner(float2(id & 1, id >> 1) * 2);
}

[shader("fragment")]
float4 fragmentMain(Corner corner, uniform float strength)
{
    let fromCentre = corner.uv - 0.5;
    var colour = picture.Sample(corner.uv);
    colour.rgb *= saturate(1 - 4 * strength * dot(fromCentre, fromCentre));
    return colour;
}
