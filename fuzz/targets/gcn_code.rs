//! The GCN and RDNA disassembler.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| shaderscope_fuzz::disassemble(
    shaderscope::Family::Gcn,
    data
));
