//! The choice between light and dark. Until the user makes one, the page follows the system.

use leptos::prelude::*;
use web_sys::Storage;

const KEY: &str = "shaderscope:theme";

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

fn set(theme: &str) {
    if let Some(root) = document().document_element() {
        let _ = root.set_attribute("data-theme", theme);
    }
}

pub fn restore() {
    if let Some(theme) = storage().and_then(|storage| storage.get_item(KEY).ok()?) {
        set(&theme);
    }
}

fn is_dark() -> bool {
    if let Some(root) = document().document_element()
        && let Some(chosen) = root.get_attribute("data-theme")
    {
        return chosen == "dark";
    }
    let system = window().match_media("(prefers-color-scheme: dark)");
    matches!(system, Ok(Some(query)) if query.matches())
}

pub fn switch() {
    let theme = if is_dark() { "light" } else { "dark" };
    set(theme);
    // A choice that cannot be stored just lasts for this visit.
    if let Some(storage) = storage() {
        let _ = storage.set_item(KEY, theme);
    }
}
