module scene;
struct Node { float4 colour; Node* next; };
struct Material { Sampler2D map; float4 tint; };
ParameterBlock<Material> material;
[SpecializationConstant] const bool FANCY = true;
[shader("vertex")]
float4 vertexMain(uint id : SV_VertexID, uniform Node* list, out float2 uv) : SV_Position {
    var sum = float4(0);
    for (var node = list + id; node != nullptr; node = node->next) sum += (*node).colour;
    uv = sum.xy;
    return sum;
}
[shader("fragment")]
float4 fragmentMain(float2 uv) { return FANCY ? material.map.Sample(uv) : material.tint; }
