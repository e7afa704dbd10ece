//! Opens what the user picks, drops or pastes: shaders, SPIR-V binaries, link files and Mesa logs.

use std::sync::atomic::{AtomicU32, Ordering};

use core_source::Source;
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use link::{MAX_SOURCES, PaneKind, View, Workspace};
use model::log_pair::MAX_LOG_BYTES;
use model::protocol::{Reply, RunJob};
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, FileList};

use crate::edit::Edit;
use crate::persistence::{Origin, visit, visit_link};
use crate::state::App;
use crate::worker::run_once;
use crate::{folder, logs, storage};

/// What opened shaders do to the sources that are there.
#[derive(Clone, Copy, PartialEq)]
pub enum OpenMode {
    Replace,
    Join,
}

pub fn accept_drops(app: App) {
    // Without this, the browser allows no drop.
    window_event_listener(ev::dragover, |event| event.prevent_default());
    window_event_listener(ev::drop, move |event| {
        let Some(transfer) = event.data_transfer() else { return };
        if let Some(listing) = folder::dropped(&transfer) {
            event.prevent_default();
            folder::open(app, listing);
        } else if let Some(files) = transfer.files()
            && files.length() > 0
        {
            event.prevent_default();
            open(app, &files, OpenMode::Replace);
        }
    });
}

pub fn without_folders(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub fn listed(files: &FileList) -> Vec<File> {
    (0..files.length()).filter_map(|index| files.get(index)).collect()
}

pub fn open(app: App, files: &FileList, mode: OpenMode) {
    let files = listed(files);
    // Fossilize writes its figures as CSV, so only its content tells such a file from a buffer's.
    let is_lone_table =
        matches!(&files[..], [only] if only.name().to_lowercase().ends_with(".csv"));
    if !is_lone_table && crate::data::open(app, &files) {
        return;
    }
    spawn_local(async move {
        let mut sources = Vec::new();
        let mut opened_logs = Vec::new();
        for file in &files {
            let is_link = file.name().to_lowercase().ends_with(".shaderscope");
            let limit = if is_link { link::MAX_LINK_BYTES } else { MAX_LOG_BYTES };
            let Some(bytes) = read(app, file, limit).await else { continue };
            match open_bytes(app, file.name(), bytes).await {
                Some(Reply::OpenedLog(log)) => opened_logs.push((file.last_modified(), log)),
                Some(Reply::OpenedSource(source)) => sources.push(source),
                _ => {}
            }
        }
        if is_lone_table && opened_logs.is_empty() {
            crate::data::open(app, &files);
        } else if !sources.is_empty() {
            show_sources(app, sources, mode);
        }
        opened_logs.sort_by_key(|&(modified, _)| modified as i64);
        logs::open(app, opened_logs.into_iter().map(|(_, log)| log).collect());
    });
}

pub async fn read(app: App, file: &File, limit: usize) -> Option<Vec<u8>> {
    if file.size() > limit as f64 {
        app.warn(format!("{} is larger than the limit of {} MiB.", file.name(), limit >> 20));
        return None;
    }
    let Ok(buffer) = JsFuture::from(file.array_buffer()).await else {
        app.warn(format!("{} could not be read.", file.name()));
        return None;
    };
    Some(js_sys::Uint8Array::new(&buffer).to_vec())
}

/// Returns what the file is, unless it is a link, which this follows itself.
async fn open_bytes(app: App, name: String, bytes: Vec<u8>) -> Option<Reply> {
    if str::from_utf8(&bytes).is_ok_and(|text| open_link(app, text)) {
        return None;
    }
    match run_once(app, RunJob::Open(name, bytes)).await? {
        Reply::OpenedSource(source) if open_copy(app, source.clone()) => None,
        // A link in another encoding shows only now.
        Reply::OpenedSource(source) if open_link(app, source.content.text()) => None,
        reply => Some(reply),
    }
}

/// Whether it is the file of a copy, which brings its pipeline and so is a workspace of its own.
pub fn open_copy(app: App, mut copy: Source) -> bool {
    let Some(Ok(mut workspace)) = link::take_pipeline(&mut copy) else { return false };
    let name = copy.name.clone();
    workspace.view = View::opening();
    workspace.add_copy(copy);
    visit(app, &name, Origin::Link, workspace);
    true
}

/// Whether the text was meant as a link.
pub fn open_link(app: App, text: &str) -> bool {
    let is_link = link::is_link(text);
    if is_link {
        visit_link(app, text);
    }
    is_link
}

/// Opens pasted text if it is a Mesa log, and otherwise calls `if_not`.
pub fn open_pasted_log(app: App, text: String, if_not: impl FnOnce() + 'static) {
    // A field may report one insertion once for each of its lines, and that is still one log.
    static PASTES: AtomicU32 = AtomicU32::new(0);
    let paste = PASTES.fetch_add(1, Ordering::Relaxed) + 1;
    let is_newest = move || PASTES.load(Ordering::Relaxed) == paste;
    spawn_local(async move {
        match run_once(app, RunJob::Open("pasted".to_owned(), text.into_bytes())).await {
            Some(Reply::OpenedLog(log)) if is_newest() => logs::open(app, vec![log]),
            Some(Reply::OpenedLog(_)) => {}
            _ => if_not(),
        }
    });
}

/// Whether a workspace may have so many files. If not, the user is told.
pub fn has_room(app: App, count: usize) -> bool {
    if count > MAX_SOURCES {
        app.warn(format!("A workspace may have up to the limit of {MAX_SOURCES} files."));
    }
    count <= MAX_SOURCES
}

pub fn show_sources(app: App, sources: Vec<Source>, mode: OpenMode) {
    untrack(|| match mode {
        OpenMode::Replace => open_as_workspace(app, sources),
        OpenMode::Join => join(app, sources),
    });
}

/// The new workspace has the old one's chips and panes, and what those panes compare with.
fn open_as_workspace(app: App, sources: Vec<Source>) {
    if !has_room(app, sources.len()) {
        return;
    }
    let mut old = Workspace { view: app.view.get(), ..app.work() };
    old.view.retain_panes(|pane| pane.kind != PaneKind::Lesson);
    for pane in old.view.panes_mut() {
        pane.lines = None;
        pane.camera = None;
        pane.maximised = false;
        pane.debugging = Default::default();
    }
    let Workspace { chips, pinned, view, .. } = old;
    let logs = if view.has(PaneKind::Log) { app.logs() } else { logs::Logs::default() };
    let mut view = View { columns: view.columns, embed: view.embed, ..View::default() };
    if let Some(image) =
        crate::state::project(&sources).and_then(|it| it.file_of(shadertoy::Tab::Image))
    {
        view.file = image as u32;
        model::layout::ensure_pane(&mut view, PaneKind::Preview);
    }
    let shown = sources.get(view.file as usize);
    let name = shown.map_or("", |source| without_folders(&source.name)).to_owned();
    let workspace = Workspace { sources, chips, pinned, view, ..Workspace::default() };
    visit(app, &name, Origin::Own, logs.put_into(workspace));
}

/// A file takes the place of one with its name.
fn join(app: App, added: Vec<Source>) {
    let mut workspace = Workspace { view: app.view.get(), ..app.work() };
    let mut replaced = Vec::new();
    for source in added {
        let sources = &mut workspace.sources;
        let place = sources.iter().position(|old| old.name == source.name).unwrap_or(sources.len());
        workspace.view.file = place as u32;
        match sources.get_mut(place) {
            Some(old) => replaced.push(std::mem::replace(old, source)),
            None => sources.push(source),
        }
    }
    if !has_room(app, workspace.sources.len()) {
        return;
    }
    storage::checkpoint();
    app.load(workspace);
    app.clear_selection();
    app.view.edit(|view| {
        view.stage = None;
        view.extra = None;
    });
    if !replaced.is_empty() {
        let names: Vec<&str> = replaced.iter().map(|source| source.name.as_str()).collect();
        let text = format!("The new {} took the place of the old.", names.join(", "));
        app.offer_undo(text, move || join(app, replaced.clone()));
    }
}
