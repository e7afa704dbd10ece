//! The GCN and RDNA assembler, and `lint` on what it makes.

#![no_main]

use shaderscope::{Family, Target};
use shaderscope_fuzz::pick;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    let chips: Vec<Target> =
        Target::ALL.into_iter().filter(|target| target.family() == Family::Gcn).collect();
    let target = pick(&chips, data);
    for wave_size in [32, 64] {
        match gcn_asm::assemble(&text, target, wave_size) {
            Ok(assembly) => {
                std::hint::black_box(assembly.listing());
                shaderscope::lint::machine_code(&assembly.code, target, wave_size).unwrap();
            }
            Err(errors) => assert!(!errors.is_empty(), "neither code nor a reason"),
        }
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    shaderscope_fuzz::mutate::text(data, size, max_size, seed)
});
