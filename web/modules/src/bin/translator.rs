//! The crate `translate` as a wasm module of its own, which is loaded when a GPU first draws.

use wasm_bindgen::prelude::*;

/// Takes a `TranslationJob`, and gives a `Result` of a `Translation`. Both are JSON.
#[wasm_bindgen]
pub fn translate(job: &str) -> Result<String, JsError> {
    Ok(serde_json::to_string(&translate::translate(&serde_json::from_str(job)?))?)
}

fn main() {
    // A panic would otherwise reach the page as "unreachable".
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}
