//! The choice between light and dark. Until the user makes one, the page follows the system.

use leptos::prelude::*;
use web_sys::Storage;

const KEY: &str = "shaderscope:theme";

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

fn set(theme: &str) {
    let _ = document().document_element().map(|root| root.set_attribute("data-theme", theme));
}

pub fn restore() {
    if let Some(theme) = storage().and_then(|storage| storage.get_item(KEY).ok()?) {
        set(&theme);
    }
}

pub fn switch() {
    let chosen = document().document_element().and_then(|root| root.get_attribute("data-theme"));
    let system_is_dark = window()
        .match_media("(prefers-color-scheme: dark)")
        .ok()
        .flatten()
        .is_some_and(|query| query.matches());
    let theme =
        if chosen.map_or(system_is_dark, |theme| theme == "dark") { "light" } else { "dark" };
    set(theme);
    // A choice that cannot be stored just lasts for this visit.
    let _ = storage().map(|storage| storage.set_item(KEY, theme));
}
