//! The rules pane: the text of the user's own algebraic rules.

use leptos::prelude::*;

use super::{Content, Handle};
use crate::edit::Edit;

pub(super) fn content(pane: Handle) -> Content {
    let options = pane.app.options;
    let body = view! {
        <textarea
            aria-label="Your rules"
            prop:value=move || options.read().rules.clone()
            on:input=move |event| options.edit(|it| it.rules = event_target_value(&event))
        />
    };
    Content { controls: ().into_any(), tools: ().into_any(), body: body.into_any() }
}
