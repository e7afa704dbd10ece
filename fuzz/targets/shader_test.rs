//! `.shader_test` files: linked, compiled and, if the window is small, run.

#![no_main]

use shaderscope::run::{RunRequest, run_test};
use shaderscope::{Language, Target};
use shaderscope_fuzz::{compile_and_validate, pick, source};

/// A window of the usual size would take the time of a hundred compilations.
const MOST_PIXELS: u32 = 16 * 16;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok(test) = shader_test::parse(&String::from_utf8_lossy(data)) else { return };
    let (source, target) = (source(Language::ShaderTest, data), pick(&Target::ALL, data));
    if test.requirements.size.iter().product::<u32>() > MOST_PIXELS {
        compile_and_validate(source, target);
    } else {
        let interpret = pick(&[false, true], data);
        run_test(&RunRequest { sources: vec![source], target, interpret, ..RunRequest::default() });
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    shaderscope_fuzz::mutate::text(data, size, max_size, seed)
});
