//! Opens the command palette, which web/glue/palette.ts draws.

use leptos::ev;
use leptos::prelude::*;
use serde_json::{Value, json};

use super::commands;
use crate::host::{self, callback};
use crate::state::App;
use crate::widgets::{Icon, icon_button};

pub fn button(app: App) -> AnyView {
    icon_button(Icon::Find, "Commands (Ctrl+K)", move || open(app))
}

pub fn listen_for_key(app: App) {
    window_event_listener(ev::keydown, move |event| {
        // On a Mac, the editor takes Ctrl+K for itself.
        let is_free = !event.default_prevented() && !event.shift_key() && !event.alt_key();
        if is_free && (event.ctrl_key() || event.meta_key()) && event.key() == "k" {
            event.prevent_default();
            open(app);
        }
    });
}

fn open(app: App) {
    let mut listed = Vec::new();
    let mut runs = Vec::new();
    for (group, commands) in untrack(|| commands::all(app)) {
        for command in commands {
            listed.push(json!({ "group": group, "title": command.title }));
            runs.push(command.run);
        }
    }
    let choose = move |index: usize| untrack(&runs[index]);
    host::open_palette(&Value::Array(listed).to_string(), callback::<dyn Fn(usize)>(choose));
}
