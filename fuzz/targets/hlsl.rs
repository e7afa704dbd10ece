//! HLSL and Slang, down to machine code.

#![no_main]

use shaderscope::{Language, Source, Stage, Target};
use shaderscope_fuzz::{compile_and_validate, pick, source};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let source = source(pick(&[Language::Hlsl, Language::Slang], data), data);
    let target = pick(&Target::ALL, data);
    if compile_and_validate(source.clone(), target).inputs[0].stages.is_empty() {
        compile_and_validate(Source { stage: Some(pick(&Stage::ALL, data)), ..source }, target);
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    shaderscope_fuzz::mutate::text(data, size, max_size, seed)
});
