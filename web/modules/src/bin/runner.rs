//! The worker that compiles GLSL and SPIR-V quickly, and runs them.

#[path = "../running.rs"]
mod running;

fn main() {
    shaderscope_worker::report_panics();
}
