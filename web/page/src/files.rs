//! Opens what the user picks, drops or pastes: shaders, SPIR-V binaries, link files and Mesa logs.

use base::{Source, SourceFile};
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use link::{PaneKind, View, Workspace};
use model::protocol::{Reply, RunJob};
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, FileList};

use crate::lane::errand;
use crate::persistence::{visit, warn_of_link};
use crate::state::App;

const MAX_FILE_BYTES: f64 = link::MAX_DECODED_BYTES as f64;

/// What opened shaders do to the sources that are there.
#[derive(Clone, Copy, PartialEq)]
pub enum Arrival {
    Replace,
    Join,
}

pub fn accept_drops(app: App) {
    window_event_listener(ev::dragover, |event| event.prevent_default());
    window_event_listener(ev::drop, move |event| {
        if let Some(files) =
            event.data_transfer().and_then(|transfer| transfer.files()).filter(|files| files.length() > 0)
        {
            event.prevent_default();
            open(app, &files, Arrival::Replace);
        }
    });
}

pub fn open(app: App, files: &FileList, arrival: Arrival) {
    let files: Vec<File> = (0..files.length()).filter_map(|index| files.get(index)).collect();
    spawn_local(async move {
        let mut sources = Vec::new();
        for file in files {
            if let Some(bytes) = read(app, &file).await {
                sources.extend(open_bytes(app, file.name(), bytes).await);
            }
        }
        if !sources.is_empty() {
            show_sources(app, sources, arrival);
        }
    });
}

async fn read(app: App, file: &File) -> Option<Vec<u8>> {
    if file.size() > MAX_FILE_BYTES {
        app.warn(format!("{} is larger than the limit of 16 MiB.", file.name()));
        return None;
    }
    let buffer = JsFuture::from(file.array_buffer()).await;
    let buffer = buffer.inspect_err(|_| app.warn(format!("{} could not be read.", file.name()))).ok()?;
    Some(js_sys::Uint8Array::new(&buffer).to_vec())
}

/// Returns the file if it is a shader, and shows it itself if it is a link or a log.
async fn open_bytes(app: App, name: String, bytes: Vec<u8>) -> Option<Source> {
    if str::from_utf8(&bytes).is_ok_and(|text| open_link(app, text)) {
        return None;
    }
    match errand(app, RunJob::Open(name, bytes)).await? {
        Reply::OpenedSource(source) => return Some(source),
        Reply::OpenedLog(log) => show_log(app, log),
        _ => {}
    }
    None
}

/// Whether the text was meant as a link.
pub fn open_link(app: App, text: &str) -> bool {
    let is_link = link::is_link(text);
    if is_link {
        link::decode(text).map_or_else(|error| warn_of_link(app, &error), |workspace| visit(app, workspace));
    }
    is_link
}

/// Opens pasted text if it is a Mesa log, and otherwise calls `if_not`.
pub fn open_pasted_log(app: App, text: String, if_not: impl FnOnce() + 'static) {
    spawn_local(async move {
        match errand(app, RunJob::Open("pasted".to_owned(), text.into_bytes())).await {
            Some(Reply::OpenedLog(log)) => show_log(app, log),
            _ => if_not(),
        }
    });
}

fn show_log(app: App, log: SourceFile) {
    let mut workspace = untrack(|| app.workspace());
    workspace.log = Some(log);
    let has_pane = workspace.view.panes().any(|pane| pane.kind == PaneKind::Log);
    let pane = model::script::ensure_pane(&mut workspace.view, PaneKind::Log);
    (pane.log_step, pane.lines, pane.search, pane.camera) = (None, None, None, None);
    pane.maximised |= !has_pane;
    visit(app, workspace);
}

pub fn show_sources(app: App, sources: Vec<Source>, arrival: Arrival) {
    let mut workspace = untrack(|| app.workspace());
    if arrival == Arrival::Replace {
        let columns = std::mem::take(&mut workspace.view.columns);
        let Workspace { chips, pinned, log, .. } = workspace;
        workspace = Workspace { chips, pinned, log, view: View { columns, ..View::default() }, ..Workspace::default() };
        workspace.view.columns.iter_mut().for_each(|column| column.panes.retain(|pane| pane.kind != PaneKind::Lesson));
        workspace.view.panes_mut().for_each(|pane| (pane.lines, pane.camera, pane.maximised) = (None, None, false));
    }
    workspace.sources.retain(|old| sources.iter().all(|new| new.name != old.name));
    workspace.view.file = workspace.sources.len() as u32;
    workspace.sources.extend(sources);
    visit(app, workspace);
}
