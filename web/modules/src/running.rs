//! What the modules `runner` and `workbench` both export.

use core_source::Diagnostic;
use js_sys::{Array, Uint8Array};
use shaderscope_worker as worker;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn serve(job: &[u8], reply: &js_sys::Function) {
    worker::serve(job, reply, worker::run::run);
}

#[wasm_bindgen]
pub fn hold(bytes: Vec<u8>) {
    worker::data::hold(bytes);
}

#[wasm_bindgen]
pub fn release(hash: &str) {
    worker::data::release(hash);
}

fn thrown(error: Diagnostic) -> JsError {
    JsError::new(&error.message)
}

#[wasm_bindgen]
pub fn live_aim(request: &[u8]) -> Result<bool, JsError> {
    worker::live::aim(request).map_err(thrown)
}

#[wasm_bindgen]
pub fn live_use_device(api: &str, filters_floats: bool) {
    worker::live::use_device(api, filters_floats);
}

#[wasm_bindgen]
pub fn live_next_frame() -> Result<Array, JsError> {
    let (json, payload) = worker::live::next_frame().map_err(thrown)?;
    Ok(Array::of2(&json.into(), &Uint8Array::from(&payload[..])))
}

#[wasm_bindgen]
pub fn live_raise_limit(milliseconds: f64) -> Result<(), JsError> {
    worker::live::raise_limit(milliseconds).map_err(thrown)
}
