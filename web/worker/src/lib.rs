//! The Rust side of the page's workers.
//!
//! There are three modules. `compiler` only compiles, is built for size, and is all that the first
//! output waits for. `runner` is built for speed and also has the emulators; it takes over once it
//! has loaded. `workbench` adds the other languages and the jobs in the folder of its name, and is
//! loaded when one of them is first needed.

mod assistance;
mod compare;
pub mod data;
mod debug;
mod explore;
mod folder;
mod lint;
pub mod live;
mod log;
mod measuring;
mod reorder;
pub mod run;
mod sharing;
#[cfg(feature = "workbench")]
mod workbench;

use core_source::Diagnostic;
use js_sys::{Function, Uint8Array};
use model::protocol::{Job, Reply};
use model::{pack_with_payload, unpack};
use wasm_bindgen::JsValue;

/// Compiling is mostly small allocations, which the standard allocator for wasm is slow at.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// Sends a reply to the page, even while the job goes on.
pub type Send<'a> = &'a dyn Fn(Reply);

/// A panic would otherwise reach the page as "unreachable".
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}

/// Does one job, and calls `reply` with each message's bytes, its payload and whether it is the
/// last. Only `run` refers to the emulators, so a module that passes another does not link them.
pub fn serve(
    job: &[u8],
    reply: &Function,
    run: impl FnOnce(Vec<u8>, Send) -> Result<Reply, Diagnostic>,
) {
    let send = |message: Reply, is_last: bool| {
        let (bytes, payload) = pack_with_payload(&message);
        let [bytes, payload] = [bytes, payload].map(|part| Uint8Array::from(&part[..]));
        reply
            .call3(&JsValue::NULL, &bytes, &payload, &is_last.into())
            .expect("posting a message does not throw");
    };
    match unpack(job) {
        Job::Explore(question) => {
            explore::answer(&question, |answer| send(Reply::Explored(Box::new(answer)), true))
        }
        Job::Run(job) => {
            let outcome = run(job, &|progress| send(progress, false));
            send(outcome.unwrap_or_else(Reply::Refused), true);
        }
    }
}
