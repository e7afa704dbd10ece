//! The R600 assembler, and the disassembler on what it makes.

#![no_main]

use shaderscope::{Family, Target};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    for target in Target::ALL.into_iter().filter(|target| target.family() == Family::R600) {
        match r600_asm::assemble(&text, target) {
            Ok(assembly) => {
                shaderscope::disassemble(&assembly.code, target, 64).unwrap();
            }
            Err(errors) => assert!(!errors.is_empty(), "neither code nor a reason"),
        }
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    shaderscope_fuzz::mutate::text(data, size, max_size, seed)
});
