//! SPIR-V text and binaries, and their translation to NIR.
