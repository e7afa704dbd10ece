//! The worker that does every kind of job.

use shaderscope_worker as worker;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn serve(job: &[u8], reply: &js_sys::Function) {
    worker::serve(job, reply, worker::run::run);
}

fn main() {
    worker::report_panics();
}
