//! The exercises in a lesson's Markdown, and the search for links in what a student sent.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    std::hint::black_box(exercise::find_links(&text));
    let blocks = exercise::read(&text).unwrap_or_default();
    // Checking one compiles and runs its shader, which is slow.
    if let Some(exercise) = blocks.into_iter().find_map(|block| block.exercise.ok()) {
        std::hint::black_box(exercise::Checker::new(&exercise).is_ok());
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    shaderscope_fuzz::mutate::text(data, size, max_size, seed)
});
