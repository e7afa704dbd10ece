//! The reader of Mesa's logs.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    for step in shaderscope::read_log(&text)
        .iter()
        .flat_map(|log| &log.shaders)
        .flat_map(|shader| &shader.steps)
    {
        assert!(text.get(step.range.clone()).is_some(), "a step lies outside the log");
        step.listing
            .lines
            .iter()
            .for_each(|line| line.tokens.iter().for_each(|&token| _ = line.text_of(token)));
    }
});
