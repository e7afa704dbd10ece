//! The reader of ACO IR, down to machine code. The input is a copy of the gallery's
//! `mandelbrot.frag` after any pass, as `shaderscope copy` writes it.

#![no_main]

use shaderscope::{Options, Source, Target};
use shaderscope_fuzz::compile;

const ORIGINAL: &str = include_str!("../../assets/examples/mandelbrot.frag");

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let original = Source::text("mandelbrot.frag", ORIGINAL);
    let copy = Source::text("frag.aco", String::from_utf8_lossy(data));
    compile(vec![original, copy], Target::Gfx1030, Options::default());
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    shaderscope_fuzz::mutate::text(data, size, max_size, seed)
});
