//! The Shaderscope page. It links only data types; the compiler runs in a worker.
//!
//! [`state::App`] holds the workspace as signals, [`compiler`] keeps an answer to it, and the rest draws both.

mod chrome;
mod compiler;
mod export;
mod files;
mod focus;
mod host;
mod lane;
mod panes;
mod persistence;
mod state;
mod widgets;

use leptos::prelude::*;

/// Smaller and quicker than the standard allocator for wasm.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {
    console_error_panic_hook::set_once();
    if let Some(placeholder) = document().get_element_by_id("loading") {
        placeholder.remove();
    }
    mount_to_body(|| {
        let app = state::App::new();
        persistence::start(app);
        compiler::start(app);
        files::accept_drops(app);
        chrome::page(app)
    });
}
