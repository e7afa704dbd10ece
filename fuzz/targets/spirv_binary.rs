//! SPIR-V binaries, down to machine code, and to the text that the editor shows.

#![no_main]

use shaderscope::{Options, Source, Target};
use shaderscope_fuzz::{compile, pick};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let source = Source::binary("input", data.to_vec());
    shaderscope::to_editable(source.clone());
    compile(vec![source], pick(&Target::ALL, data), Options::default());
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    shaderscope_fuzz::mutate::words(data, size, max_size, seed)
});
