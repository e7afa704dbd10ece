//! Above the editor: a tab for each file, and adding and removing files.

use core_source::{FileId, Source};
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::{Element, WheelEvent};

use crate::edit::Edit;
use crate::state::App;
use crate::widgets::{Icon, icon_button};
use crate::{files, host, storage};

pub fn tabs(app: App, open: Memo<FileId>) -> AnyView {
    let names = Memo::new(move |_| app.file_names());
    let tab = move |(index, name): (u32, String)| {
        let is_open = move || (open.get().0 == index).to_string();
        // Folders are shown only where they tell two files apart.
        let short = files::without_folders(&name);
        let is_namesake = |other: &String| *other != name && files::without_folders(other) == short;
        let label = if names.read().iter().any(is_namesake) { &name } else { short }.to_owned();
        view! {
            <button type="button" title=name aria-pressed=is_open on:click=move |_| show(app, index)>
                {label}
            </button>
        }
    };
    let strip = NodeRef::<Div>::new();
    Effect::new(move || {
        open.track();
        names.track();
        request_animation_frame(move || {
            if let Some(strip) = strip.try_get_untracked().flatten() {
                keep_open_tab_in_view(&strip);
            }
        });
    });
    // Most mice have no wheel for sideways.
    let scroll = move |event: WheelEvent| {
        if let Some(strip) = strip.get() {
            strip.set_scroll_left(strip.scroll_left() + event.delta_y() as i32);
        }
    };
    view! {
        <div class="tabs" node_ref=strip on:wheel=scroll role="group" aria-label="Files">
            {move || (0..).zip(names.get()).map(tab).collect_view()}
        </div>
        {icon_button(Icon::Add, "Add a file", move || add_file(app))}
    }
    .into_any()
}

fn keep_open_tab_in_view(strip: &Element) {
    let Ok(Some(tab)) = strip.query_selector("[aria-pressed=true]") else { return };
    let frame = strip.get_bounding_client_rect();
    let tab = tab.get_bounding_client_rect();
    // Far enough to show the tab's right end, but never so far as to hide its left.
    let distance = (tab.right() - frame.right()).max(0.0).min(tab.left() - frame.left());
    strip.set_scroll_left(strip.scroll_left() + distance.ceil() as i32);
}

/// Opens a file in the editor, and lets the output panes follow its stage.
pub fn show(app: App, file: u32) {
    app.clear_selection();
    app.view.edit(|view| {
        view.file = file;
        view.stage = None;
        view.extra = None;
    });
}

fn add_file(app: App) {
    let index = app.sources.read().len();
    if !files::has_room(app, index + 1) {
        return;
    }
    let taken = app.file_names();
    let mut names = (index + 1..).map(|number| format!("file{number}"));
    let name = names.find(|name| !taken.contains(name)).unwrap_or_default();
    app.sources.edit(|sources| sources.push(Source::text(name, "")));
    show(app, index as u32);
}

pub fn remove_file(app: App, index: usize) {
    let Some(removed) = app.sources.read().get(index).cloned() else { return };
    storage::checkpoint();
    app.file_keys.write_value().remove(index);
    app.sources.edit(|sources| {
        sources.remove(index);
    });
    show(app, index.saturating_sub(1) as u32);
    host::focus_later(".cm-content");
    app.offer_undo(format!("{} was removed.", removed.name), move || {
        let index = index.min(app.sources.read().len());
        app.sources.edit(|sources| sources.insert(index, removed.clone()));
        show(app, index as u32);
    });
}
