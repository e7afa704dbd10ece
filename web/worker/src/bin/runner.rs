//! The worker that does every kind of job.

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

fn main() {
    worker::report_panics();
}
