//! The Share menu: copies a link as it opens, says what that holds, and offers a note, a frame and
//! a file.

use leptos::prelude::*;
use leptos::task::spawn_local;
use model::contents;

use crate::state::App;
use crate::widgets::{button, menu};
use crate::{export, host, persistence};

/// A longer link takes too long to make for that to be done on each keystroke of the note.
const QUICK_LINK_CHARS: usize = 50_000;

/// A longer link with data is no use in an address bar, and would stall the field that shows it.
const MAX_COPIED_CHARS: usize = 100_000;

pub fn share_menu(app: App) -> AnyView {
    menu("Share", move || panel(app))
}

#[derive(Clone, Copy)]
struct Share {
    app: App,
    address: RwSignal<String>,
    contents: RwSignal<Vec<String>>,
    is_refused: RwSignal<bool>,
    /// The link has too much data to be anything but a file.
    is_file: RwSignal<bool>,
    /// The note has changed since the link was made.
    is_behind: RwSignal<bool>,
}

impl Share {
    /// Makes the link afresh and copies it.
    fn copy(self) {
        let workspace = export::shareable(self.app);
        let address = export::url(&workspace);
        let is_file = address.len() > MAX_COPIED_CHARS && !workspace.inputs.files().is_empty();
        self.is_file.try_set(is_file);
        if address.len() <= link::MAX_PASTEABLE_CHARS {
            persistence::show_link(self.app, &address);
        }
        self.address.try_set(address.clone());
        self.contents.try_set(contents::of_link(&workspace));
        self.is_behind.try_set(false);
        if is_file {
            return;
        }
        spawn_local(async move {
            let is_copied = host::copy_text(&address).await.is_ok();
            self.is_refused.try_set(!is_copied);
            if is_copied {
                self.app.show_toast("Copied");
            }
        });
    }

    fn write_note(self, note: String) {
        self.app.note.set(note);
        // Where the clipboard is refused, each try would take the cursor out of the note.
        let is_quick = self.address.read().len() <= QUICK_LINK_CHARS
            && !self.is_refused.get()
            && window().is_secure_context();
        if is_quick { self.copy() } else { self.is_behind.set(true) }
    }

    fn advice(self) -> String {
        let length = self.address.read().len();
        if self.is_file.get() {
            format!(
                "The data is too large for a link, so send this as a file of {} kB.",
                length / 1000
            )
        } else if self.app.view.read().has(link::PaneKind::Log) && !self.app.logs().fit_in_a_link()
        {
            "The logs are too large for a link, so this one has none. \
             Copy a link to a part from their pane."
                .to_owned()
        } else if self.is_refused.get() {
            "The browser refused the clipboard. Select the link and copy it.".to_owned()
        } else if self.is_behind.get() {
            "The link is copied again, with the note, when you leave this field.".to_owned()
        } else if length > link::MAX_PASTEABLE_CHARS {
            let has_log = self.app.view.read().has(link::PaneKind::Log);
            let or_part =
                if has_log { ", or copy a link to a part of the log from its pane" } else { "" };
            format!(
                "At {length} characters this link is too long for most chat programs. \
                 Send it as a file{or_part}."
            )
        } else {
            format!("{length} characters")
        }
    }

    fn embed_code(self) -> String {
        let mut workspace = export::shareable(self.app);
        workspace.view.embed = true;
        let address = export::url(&workspace).replace('&', "&amp;");
        let settings = r#"title="Shaderscope" allow="clipboard-write" width="100%" height="520""#;
        format!(r#"<iframe src="{address}" {settings}></iframe>"#)
    }
}

fn panel(app: App) -> AnyView {
    let this = Share {
        app,
        address: RwSignal::default(),
        contents: RwSignal::default(),
        is_refused: RwSignal::default(),
        is_file: RwSignal::default(),
        is_behind: RwSignal::default(),
    };
    this.copy();
    let catch_up = move |_| {
        if this.is_behind.try_get_untracked() == Some(true) {
            this.copy();
        }
    };
    let select_all =
        |event: web_sys::FocusEvent| event_target::<web_sys::HtmlInputElement>(&event).select();
    let contents = move || {
        this.contents.get().into_iter().map(|part| view! { <li>{part}</li> }).collect_view()
    };
    let copy_embed_code = move || export::copy(app, "embed.txt".into(), this.embed_code());
    let unless_file = move || if this.is_file.get() { "none" } else { "" };
    view! {
        <div class="share">
            <div class="line" style:display=unless_file>
                <input
                    type="text"
                    readonly
                    aria-label="Link"
                    prop:value=move || if this.is_file.get() { String::new() } else { this.address.get() }
                    on:focus=select_all
                />
                {button("Copy", move || this.copy())}
            </div>
            <small>{move || this.advice()}</small>
            <div>"The link holds:"<ul>{contents}</ul></div>
            <textarea
                aria-label="Note"
                placeholder="A note for whoever opens it"
                prop:value=app.note
                on:input=move |event| this.write_note(event_target_value(&event))
                on:blur=catch_up
            />
            <div class="line">
                {button("Save as a file", move || export::save_link(&this.address.read()))}
                <span style:display=unless_file>{button("Copy embed code", copy_embed_code)}</span>
            </div>
        </div>
    }
    .into_any()
}
