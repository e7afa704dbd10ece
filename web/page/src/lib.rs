//! The Shaderscope page. It links only data types; the compiler runs in a worker.
//!
//! [`state::App`] holds the workspace as signals, [`compiler`] keeps an answer to it, and the rest
//! draws both.

mod chrome;
mod compiler;
mod data;
mod edit;
mod export;
mod file_keys;
mod files;
mod focus;
mod folder;
mod host;
mod logs;
mod notices;
mod panes;
mod persistence;
mod previous_edit;
mod state;
mod storage;
mod widgets;
mod worker;

use leptos::prelude::*;

/// Smaller and quicker than the standard allocator for wasm.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// Opens the workspace that the address or the browser's storage holds, and draws it.
pub fn start() {
    std::panic::set_hook(Box::new(|panic| host::show_crash(&panic.to_string())));
    wasm_bindgen_futures::spawn_local(async {
        let resumed = storage::resume().await;
        if let Some(placeholder) = document().get_element_by_id("loading") {
            placeholder.remove();
        }
        mount_to_body(move || {
            let app = state::App::new();
            persistence::start(app, resumed);
            compiler::start(app);
            files::accept_drops(app);
            chrome::page(app)
        });
    });
}
