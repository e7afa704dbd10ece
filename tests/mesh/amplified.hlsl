// An amplification, a mesh and a pixel shader, with a payload that holds a matrix.

struct Payload {
    float2x2 turn;
    float2 centre;
    float greens[4];
};

struct Vertex {
    float4 position : SV_Position;
    float red : RED;
};

struct Primitive {
    [[vk::location(1)]] nointerpolation float2 tint : TINT;
    bool is_culled : SV_CullPrimitive;
};

groupshared Payload shared_payload;

[shader("amplification")]
[numthreads(4, 1, 1)]
void amplify(uint me : SV_GroupIndex, uint3 group : SV_GroupID)
{
    shared_payload.greens[me] = me / 3.0;
    if (me == 0) {
        shared_payload.turn = float2x2(0.2, 0.05, -0.03, 0.1);
        shared_payload.centre = float2(group.x - 0.5, 0.5 * group.y + group.z - 0.75);
    }
    DispatchMesh(2, 1, 1, shared_payload);
}

[shader("mesh")]
[outputtopology("triangle")]
[numthreads(8, 1, 1)]
void fan(uint me : SV_GroupIndex, uint3 group : SV_GroupID, in payload Payload given,
         out vertices Vertex vertices[9], out indices uint3 triangles[8],
         out primitives Primitive primitives[8])
{
    SetMeshOutputCounts(9, 8);
    float2 centre = given.centre + float2(0.5 * group.x - 0.25, 0);
    float angle = radians(45.0) * me;
    Vertex rim;
    rim.position = float4(centre + mul(given.turn, 1.2 * float2(cos(angle), sin(angle))), 0.5, 1);
    rim.red = 0;
    vertices[me] = rim;
    if (me == 7) {
        vertices[8].position = float4(centre, 0.5, 1);
        vertices[8].red = 1;
    }
    triangles[me] = uint3(8, me, (me + 1) % 8);
    primitives[me].tint = float2(given.greens[me % 4], group.x);
    primitives[me].is_culled = me == 5;
}

[shader("pixel")]
float4 shade(float red : RED, [[vk::location(1)]] nointerpolation float2 tint : TINT) : SV_Target
{
    return float4(red, tint, 1);
}
