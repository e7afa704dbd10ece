//! The worker that does every kind of job.

#[path = "../running.rs"]
mod running;

fn main() {
    shaderscope_worker::report_panics();
}
