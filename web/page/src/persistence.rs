//! Where the workspace lives between visits, and how it follows the address bar.
//!
//! Each entry in the tab's history has an id, under which session storage keeps that entry's edits; so reload, back
//! and forward all return to what was on the screen. The visitor's own draft is written only from an entry that began
//! without a link, so opening a link, an example or a file never overwrites it.

use std::time::Duration;

use leptos::ev;
use leptos::prelude::*;
use link::{LinkError, Workspace};
use model::gallery;
use wasm_bindgen::JsValue;
use web_sys::Storage;

use crate::state::App;

const SAVE_DELAY: Duration = Duration::from_millis(300);
const OWN_ENTRY: &str = "shaderscope:own:";
const VISITED_ENTRY: &str = "shaderscope:visit:";
const SAVED: &str = "shaderscope:saved:";
/// Two workspaces that the page keeps by itself, beside those that the user names.
const DRAFT: &str = "My draft";
const LAST_EDITED: &str = "Last edited link or example";

fn local() -> Option<Storage> {
    window().local_storage().ok()?
}

fn session() -> Option<Storage> {
    window().session_storage().ok()?
}

fn read(storage: Option<Storage>, key: &str) -> Option<Workspace> {
    link::from_json(storage?.get_item(key).ok()??.as_bytes()).ok()
}

/// False if storage is full or blocked.
fn write(storage: Option<Storage>, key: &str, workspace: &Workspace) -> bool {
    storage.is_some_and(|storage| storage.set_item(key, &link::to_json(workspace)).is_ok())
}

pub fn preference(name: &str) -> Option<String> {
    local()?.get_item(&format!("shaderscope:{name}")).ok()?
}

/// A preference that cannot be stored just lasts for this visit.
pub fn set_preference(name: &str, value: &str) {
    let _ = local().map(|storage| storage.set_item(&format!("shaderscope:{name}"), value));
}

pub fn saved_names() -> Vec<String> {
    let Some(storage) = local() else { return Vec::new() };
    let keys = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
    let mut names: Vec<_> = keys.filter_map(|key| Some(key.strip_prefix(SAVED)?.to_owned())).collect();
    names.sort();
    names
}

pub fn saved(name: &str) -> Option<Workspace> {
    read(local(), &format!("{SAVED}{name}"))
}

pub fn save_as(name: &str, workspace: &Workspace) -> bool {
    write(local(), &format!("{SAVED}{name}"), workspace)
}

pub fn forget(name: &str) {
    let _ = local().map(|storage| storage.remove_item(&format!("{SAVED}{name}")));
}

/// The page's address without its fragment.
pub fn home() -> String {
    let address = window().location().href().unwrap_or_default();
    address.split('#').next().unwrap_or_default().to_owned()
}

fn replace_address(id: &str, address: &str) {
    let _ = window().history().map(|history| history.replace_state_with_url(&JsValue::from(id), "", Some(address)));
}

/// The history entry on the screen.
#[derive(Clone, Default)]
struct Entry {
    id: String,
    /// What the address bar's link holds, if there is one.
    linked: Option<link::Variant>,
    /// The sources as they were last stored, or opened.
    stored: Vec<base::Source>,
    /// Storage refused the last write, so the address bar stands in for it.
    lacks_storage: bool,
}

thread_local! {
    static ENTRY: std::cell::RefCell<Entry> = std::cell::RefCell::default();
}

pub fn start(app: App) {
    open_entry(app);
    let pending = StoredValue::new(None::<TimeoutHandle>);
    Effect::new(move || {
        app.sources.track();
        app.chips.track();
        app.options.track();
        app.view.track();
        app.inputs.track();
        app.note.track();
        app.lesson.track();
        app.pinned.track();
        app.log.track();
        pending.get_value().inspect(TimeoutHandle::clear);
        // Storage can still be written as the page unloads; the address cannot, so it must never lag.
        let delay = if ENTRY.with_borrow(|entry| entry.lacks_storage) { Duration::ZERO } else { SAVE_DELAY };
        pending.set_value(set_timeout_with_handle(move || save(app), delay).ok());
    });
    window_event_listener(ev::pagehide, move |_| save(app));
    window_event_listener(ev::popstate, move |_| {
        store(&untrack(|| app.workspace()));
        open_entry(app);
    });
}

/// Opens a workspace as a new history entry, so that Back returns to the present one.
pub fn visit(app: App, workspace: Workspace) {
    save(app);
    let id = new_id(VISITED_ENTRY);
    let _ = window().history().map(|history| history.push_state_with_url(&JsValue::from(&id), "", Some(&home())));
    app.notices.set(Vec::new());
    enter(app, id, workspace, false);
    save(app);
}

/// Puts a link to the present workspace into the address bar, until the next edit.
pub fn show_link(app: App, address: &str) {
    ENTRY.with_borrow_mut(|entry| {
        entry.linked = Some(untrack(|| app.variant()));
        replace_address(&entry.id, address);
    });
}

fn new_id(prefix: &str) -> String {
    format!("{prefix}{}", js_sys::Math::random())
}

fn open_entry(app: App) {
    app.notices.set(Vec::new());
    let fragment = window().location().hash().unwrap_or_default();
    let known_id = window().history().ok().and_then(|history| history.state().ok()?.as_string());
    let edited = known_id.as_ref().and_then(|id| read(session(), id));
    let linked = if edited.is_some() || fragment.len() <= 1 { None } else { Some(link::decode(&fragment)) };
    if let Some(Err(error)) = &linked {
        warn_of_link(app, error);
    }
    let linked = linked.and_then(Result::ok);
    let id = known_id.unwrap_or_else(|| new_id(if linked.is_some() { VISITED_ENTRY } else { OWN_ENTRY }));
    replace_address(&id, &format!("{}{fragment}", home()));
    let workspace = edited.or(linked).or_else(|| saved(DRAFT)).unwrap_or_else(gallery::first_visit);
    enter(app, id, workspace, !fragment.is_empty());
}

pub fn warn_of_link(app: App, error: &LinkError) {
    app.warn(format!("The link could not be opened: {error}."));
}

fn enter(app: App, id: String, workspace: Workspace, has_link: bool) {
    app.load(workspace);
    let opened = untrack(|| app.variant());
    ENTRY.set(Entry { id, linked: has_link.then(|| opened.clone()), stored: opened.sources, lacks_storage: false });
}

/// Writes the present entry to storage. False if storage would not take it.
fn store(workspace: &Workspace) -> bool {
    ENTRY.with_borrow_mut(|entry| {
        let is_edited = workspace.sources != entry.stored;
        entry.stored.clone_from(&workspace.sources);
        // A second tab that only looks must not put back an older draft.
        if is_edited && !workspace.view.embed {
            save_as(if entry.id.starts_with(OWN_ENTRY) { DRAFT } else { LAST_EDITED }, workspace);
        }
        let is_stored = write(session(), &entry.id, workspace);
        entry.lacks_storage = !is_stored;
        if !is_stored {
            let _ = session().map(|storage| storage.remove_item(&entry.id));
        }
        is_stored
    })
}

fn save(app: App) {
    let workspace = untrack(|| app.workspace());
    if !store(&workspace) {
        // The address bar is the one place left that survives a reload.
        return show_link(app, &link::url(&home(), &workspace));
    }
    ENTRY.with_borrow_mut(|entry| {
        if entry.linked.take_if(|linked| *linked != untrack(|| app.variant())).is_some() {
            replace_address(&entry.id, &home());
        }
    });
}
