struct V { float4 at : SV_Position; float2 clip : SV_ClipDistance0; float3 n : NORMAL; };
struct Levels { float outer[4] : SV_TessFactor; float inner[2] : SV_InsideTessFactor; float3 middle : MIDDLE; };
V Vertex(float3 at : POSITION) { V v = { at, 1, at.xy, at }; return v; }
Levels Constants(const OutputPatch<V, 4> made) { Levels l = (Levels)2; l.middle = made[3].n; return l; }
[domain("quad")] [partitioning("fractional_odd")] [outputtopology("triangle_cw")]
[outputcontrolpoints(4)] [patchconstantfunc("Constants")]
V Hull(InputPatch<V, 4> given, uint i : SV_OutputControlPointID) { return given[i]; }
[domain("quad")]
V Domain(Levels l, float2 uv : SV_DomainLocation, OutputPatch<V, 4> p) { V v = p[0]; v.n += l.middle * uv.x; return v; }
void send(inout LineStream<V> to, V v) { to.Append(v); }
[maxvertexcount(2)]
void Geometry(triangle V v[3], inout LineStream<V> lines) { send(lines, v[0]); send(lines, v[2]); lines.RestartStrip(); }
float4 Pixel(V v, bool front : SV_IsFrontFace) : SV_Target { return front ? v.n.xyzz : v.clip.x; }
