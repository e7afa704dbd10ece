//! NIR's text form, down to machine code.

#![no_main]

use shaderscope::{Language, Options, Target};
use shaderscope_fuzz::{compile, pick, source};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    compile(vec![source(Language::Nir, data)], pick(&Target::ALL, data), Options::default());
});
