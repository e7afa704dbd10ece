//! A shader compiler modelled on Mesa, from GLSL or SPIR-V to AMD machine code.
