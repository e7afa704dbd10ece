#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_fragment_shader_barycentric : require
#extension GL_EXT_fragment_shading_rate : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(buffer_reference) buffer Node;
layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Node { Node next; f16vec3 tint; uint8_t id; };
layout(push_constant) uniform Push { Node head; uvec2 spare; } push;
layout(binding = 0) uniform sampler2D textures[];
layout(binding = 1) uniform texture2DArray depths;
layout(binding = 2) uniform samplerShadow comparing;
layout(binding = 3, input_attachment_index = 0) uniform subpassInputMS previous;
layout(location = 0) in Varyings { vec2 uv; layout(location = 3) sample vec4 tint[2]; flat int index; } v;
layout(location = 8) pervertexEXT in vec3 corners[];
layout(location = 0, index = 0) out vec4 colour;
layout(depth_less) out float gl_FragDepth;

Node skip(Node node, inout int16_t count) { count++; return node.next + 1; }

void main() {
    int16_t count = 0s;
    f16vec3 sum = f16vec3(0.0hf);
    [[dont_unroll]] for (Node node = push.head; uint64_t(node) != 0; node = skip(node, count)) sum += node.tint * node.id;
    Node(push.spare).id = uint8_t(count);
    colour = texture(textures[nonuniformEXT(v.index)], v.uv, 0.5) * vec4(sum, 1) + subpassLoad(previous, gl_SampleID);
    colour += textureGatherOffset(sampler2DArrayShadow(depths, comparing), vec3(v.uv, 1), 0.5, ivec2(v.index));
    colour.xy += interpolateAtOffset(v.tint[v.index].zw, v.uv) + interpolateAtSample(v.uv[v.index], 2);
    if (gl_ShadingRateEXT != gl_ShadingRateFlag2VerticalPixelsEXT) colour.rgb *= corners[2] * gl_BaryCoordEXT.z;
    [[flatten]] if (colour.a < 0.5) demote;
    gl_FragDepth = helperInvocationEXT() ? 0.0 : gl_FragCoord.z;
}
