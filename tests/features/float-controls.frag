#version 460
// Float controls
#extension GL_EXT_spirv_intrinsics : require
// DenormPreserve, for 32 bits.
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4464], 4459, 32);
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    colour = uv.xyxy * uv.x;
}
