//! The worker that only compiles.

use shaderscope_worker as worker;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn serve(job: &[u8], reply: &js_sys::Function) {
    worker::serve(job, reply, |_, _| {
        Err(core_source::Diagnostic::error("this worker only compiles"))
    });
}

fn main() {
    worker::report_panics();
}
