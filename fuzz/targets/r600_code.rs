//! The R600 disassembler.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| shaderscope_fuzz::disassemble(
    shaderscope::Family::R600,
    data
));
