//! The emulators as a wasm module, for `cargo xtask speed`. It uses only what every release of the
//! crate `shaderscope` has, so that it can be built against any checkout.

use shaderscope::Source;
use shaderscope::run::{Outcome, RunRequest, run_test};
use wasm_bindgen::prelude::wasm_bindgen;

/// Whether the `.shader_test` passes on the chip.
#[wasm_bindgen]
pub fn passes(text: &str, chip: &str) -> bool {
    let Ok(target) = chip.parse() else { return false };
    let sources = vec![Source::text("benchmark.shader_test", text)];
    run_test(&RunRequest { sources, target, ..RunRequest::default() }) == Outcome::Pass
}
