//! SPIR-V assembly, down to machine code.

#![no_main]

use shaderscope::{Language, Options, Target};
use shaderscope_fuzz::{compile, pick, source};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    compile(
        vec![source(Language::SpirvAssembly, data)],
        pick(&Target::ALL, data),
        Options::default(),
    );
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    shaderscope_fuzz::mutate::text(data, size, max_size, seed)
});
