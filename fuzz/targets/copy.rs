//! A copy of each form of a small shader, with the input in the place of one of its lines.

#![no_main]

use shaderscope::{DumpRequest, IrKind, Options, Source, Target};
use shaderscope_fuzz::pick;

const SHADER: &str = "#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
void main() { for (uint i = 0; i < data[0]; i++) data[gl_LocalInvocationID.x] *= i; }";

const FORMS: [(Target, IrKind); 5] = [
    (Target::Gfx1030, IrKind::Nir),
    (Target::Gfx1030, IrKind::Aco),
    (Target::Gfx1030, IrKind::Isa),
    (Target::Cypress, IrKind::Nir),
    (Target::Cypress, IrKind::Isa),
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&place, line)) = data.split_first() else { return };
    let (target, kind) = pick(&FORMS, data);
    let options = Options::default();
    let mut sources = vec![Source::text("a.comp", SHADER)];
    let wanted = DumpRequest::new(target, kind);
    let copy = shaderscope::copy::make(&sources, &options, &wanted, None).unwrap();

    let line = String::from_utf8_lossy(line);
    let mut lines: Vec<&str> = copy.content.text().lines().collect();
    let place = usize::from(place) % lines.len();
    lines[place] = &line;
    sources.push(Source::text(&copy.name, lines.join("\n")));
    if let Err(errors) = shaderscope::compile(&sources, target, &options) {
        assert!(!errors.is_empty(), "neither code nor a reason");
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    shaderscope_fuzz::mutate::text(data, size, max_size, seed)
});
