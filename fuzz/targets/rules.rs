//! A user's algebraic rules: read, tried, and applied to a shader.

#![no_main]

use shaderscope::{Options, Source, Target};
use shaderscope_fuzz::{compile, pick};

const SHADER: &str = "#version 450
layout(location = 0) in vec2 v;
layout(location = 1) flat in ivec2 i;
layout(location = 0) out vec2 colour;
void main() {
    colour.x = max(v.x * 2.0 + v.y, 0.0) * -abs(v.y);
    colour.y = float((i.x * 8 + i.y & 255) + int(v.x < v.y) - (i.y >> 2));
}";

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let rules = String::from_utf8_lossy(data).into_owned();
    shaderscope::wrong_rules(&rules);
    let options = Options { rules, ..Options::default() };
    compile(vec![Source::text("a.frag", SHADER)], pick(&Target::ALL, data), options);
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    shaderscope_fuzz::mutate::text(data, size, max_size, seed)
});
