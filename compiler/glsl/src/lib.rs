//! GLSL to SPIR-V.
