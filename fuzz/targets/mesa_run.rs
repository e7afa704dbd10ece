//! The readers of Mesa's NIR and ACO IR that find a shader's layout, and one run of its code.

#![no_main]

use shaderscope::run::{DriverRunRequest, LogRunner};

/// The first slice reads the log, and the second plays a round.
const SLICES: usize = 2;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data).into_owned();
    let Ok(log) = shaderscope::read_log(&text) else { return };
    let Ok(mut runner) = LogRunner::new(log, text, DriverRunRequest::default()) else { return };
    for _ in 0..SLICES {
        runner.advance();
    }
});
