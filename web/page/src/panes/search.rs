//! A pane's search field, and find, copy and download for the panes that are not listings.

use leptos::html::{Div, Input};
use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::{Content, Handle};
use crate::edit::Edit;
use crate::widgets::{Icon, icon_button, icon_toggle};
use crate::{export, host};

pub(super) fn toggle(pane: Handle) -> AnyView {
    let set = move |is_on: bool| pane.change(|pane| pane.search = is_on.then(String::new));
    icon_toggle(Icon::Find, "Find", pane.watch(|pane| pane.search.is_some()).into(), set)
}

/// `go` is told whether to go forward.
pub(super) fn bar(pane: Handle, count: Signal<usize>, go: Callback<bool>) -> AnyView {
    let is_open = pane.watch(|pane| pane.search.is_some());
    let needle = needle(pane);
    let bar = move || {
        let input = NodeRef::<Input>::new();
        // A search that came with a link must not take the keyboard.
        Effect::new(move || {
            if let Some(input) = input.get()
                && needle.read().is_empty()
            {
                let _ = input.focus();
            }
        });
        let type_in =
            move |event| pane.change(|pane| pane.search = Some(event_target_value(&event)));
        let press = move |event: KeyboardEvent| match event.key().as_str() {
            "Enter" => go.run(!event.shift_key()),
            "Escape" => {
                pane.change(|pane| pane.search = None);
                let own = super::selector(pane.key);
                host::focus_later(&format!("{own} :is(.scroller, .graph, .scroll-area)"));
            }
            _ => {}
        };
        view! {
            <div class="strip">
                <input
                    type="text"
                    node_ref=input
                    aria-label="Find in this pane"
                    placeholder="Find"
                    prop:value=needle
                    on:input=type_in
                    on:keydown=press
                />
                <small>{move || format!("{} found", count.get())}</small>
                {icon_button(Icon::Up, "Previous match", move || go.run(false))}
                {icon_button(Icon::Down, "Next match", move || go.run(true))}
            </div>
        }
    };
    (move || is_open.get().then(bar)).into_any()
}

/// Empty while the field is closed.
pub(super) fn needle(pane: Handle) -> Memo<String> {
    pane.watch(|pane| pane.search.clone().unwrap_or_default())
}

/// Gives a pane tools that work on whatever its body shows.
pub(super) fn with_tools(pane: Handle, controls: AnyView, body: AnyView) -> Content {
    let root = NodeRef::<Div>::new();
    let needle = needle(pane);
    let count = RwSignal::new(0);
    let current = RwSignal::new(0);
    Effect::new(move || {
        let needle = needle.get();
        let current = current.get();
        if !needle.is_empty() {
            pane.app.last_good.track();
        }
        // By the next frame the body has caught up with the answer.
        request_animation_frame(move || {
            if let Some(root) = root.try_get_untracked().flatten() {
                count.set(host::mark_matches(&root, &needle, current));
            }
        });
    });
    let go = Callback::new(move |is_forward| {
        current.edit(|current| *current += if is_forward { 1 } else { -1 })
    });
    let name = move || pane.config.read().kind.to_string();
    let copy = move || {
        let text = root.get().map(|root| root.inner_text()).unwrap_or_default();
        export::copy(pane.app, name() + ".txt", text);
    };
    let download = move || {
        if let Some(root) = root.get() {
            host::download_view(&name(), &root);
        }
    };
    let tools = (
        toggle(pane),
        icon_button(Icon::Copy, "Copy", copy),
        icon_button(Icon::Download, "Download", download),
    );
    let body =
        view! { {bar(pane, count.into(), go)} <div class="stack" node_ref=root>{body}</div> };
    Content { controls, tools: tools.into_any(), body: body.into_any() }
}
