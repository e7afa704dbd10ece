//! Opens workspaces, and hands every change of the open one to storage.
//!
//! Whatever is opened, be it an example, a link or a file, is a workspace of its own with an entry
//! of its own in the tab's history. So nothing that is opened overwrites anything, and Back returns
//! to what was there.

use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use link::{Baseline, LinkError, Workspace};
use model::{contents, gallery};
use run_data::{Blob, Inputs};
use wasm_bindgen::{JsCast, JsValue};

use crate::data;
use crate::host::callback;
use crate::logs::Logs;
use crate::state::App;
use crate::storage::{self, Found, SaveStatus};

/// Where a new workspace comes from. Only the user's own is listed before it is changed.
#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Origin {
    Example,
    Link,
    Own,
}

/// Whether opening adds an entry to the tab's history, or fills the one that the browser has gone
/// to.
#[derive(Clone, Copy, PartialEq)]
enum Entry {
    New,
    Present,
}

/// `resumed` is what [`storage::resume`] gave.
pub fn start(app: App, resumed: JsValue) {
    storage::watch(callback::<dyn Fn(String)>(move |json: String| show_save_status(app, &json)));
    fill_entry(app, resumed);
    Effect::new(move || keep_work(app));
    Effect::new(move || storage::keep_view(&view_json(app)));
    Effect::new(move || keep_log(app));

    // Back and Forward.
    let navigations = StoredValue::new(0);
    window_event_listener(ev::popstate, move |_| {
        *navigations.write_value() += 1;
        let navigation = navigations.get_value();
        spawn_local(async move {
            let resumed = storage::resume().await;
            // The user may have gone on while storage was read.
            if navigations.get_value() == navigation {
                fill_entry(app, resumed);
            }
        });
    });
    spawn_local(storage::prune(false));
}

fn show_save_status(app: App, json: &str) {
    let Ok(save_status) = serde_json::from_str::<SaveStatus>(json) else { return };
    if save_status.has_split {
        app.file_keys.write_value().move_to(save_status.id.clone());
        app.warn(
            "Another tab has this workspace too, so your changes here go to a copy. \
             Open lists both.",
        );
    }
    if save_status.was_deleted {
        app.warn("You deleted this workspace. An edit brings it back, as does Undo under Open.");
    }
    if *app.save_status.read_untracked() != save_status {
        document().set_title(&format!("{} · Shaderscope", save_status.name));
        app.save_status.set(save_status);
    }
}

/// The preview's time, frame and camera are kept with the view, or playing and orbiting would fill
/// the history with versions. This gives `inputs` those of `moment`.
fn at_moment(inputs: Inputs, moment: Inputs) -> Inputs {
    Inputs { time: moment.time, playback: moment.playback, camera: moment.camera, ..inputs }
}

/// Storage is given the large data that it names.
fn stored_work(app: App) -> Workspace {
    let work = app.work();
    data::hand_over(&work.inputs);
    Workspace { inputs: at_moment(work.inputs, Inputs::default()), ..work }
}

fn keep_work(app: App) {
    let work = stored_work(app);
    storage::keep_work(&link::to_json(&work), &contents::of_sources(&work.sources));
}

fn view_json(app: App) -> String {
    let view = app.view.get();
    let is_compared = view.compares_with(Baseline::PreviousEdit);
    let previous_edit = if is_compared { app.previous_edit.variant.get() } else { None };
    let inputs = at_moment(Inputs::default(), app.inputs.get());
    link::to_json(&Workspace { view, previous_edit, inputs, ..Workspace::default() })
}

fn log_json(app: App) -> Option<String> {
    let logs = app.logs();
    (!logs.is_empty()).then(|| link::to_json(&logs.put_into(Workspace::default())))
}

fn keep_log(app: App) {
    if app.logs() != app.kept_logs.get_value() {
        app.kept_logs.set_value(app.logs());
        storage::keep_log(log_json(app));
    }
}

/// Does now what the effects would do once the present event has been handled.
fn keep_all(app: App) {
    untrack(|| {
        keep_work(app);
        storage::keep_view(&view_json(app));
        keep_log(app);
    });
}

/// Puts a link to the open workspace into the address bar, until the next change.
pub fn show_link(app: App, address: &str) {
    keep_all(app);
    storage::show_link(address);
}

/// Joins the three parts in which a workspace is stored.
fn decode(found: &Found) -> serde_json::Result<Workspace> {
    let part = |json: &str| serde_json::from_str::<Workspace>(json);
    // A view that this release cannot read is no reason to withhold the work.
    let Workspace { view, previous_edit, inputs, .. } = part(&found.view()).unwrap_or_default();
    let logs = found.log().map(|json| part(&json)).transpose()?.unwrap_or_default();
    let Workspace { log, good_log, log_difference, .. } = logs;
    let mut work = part(&found.work())?;
    work.inputs = at_moment(work.inputs, inputs);
    let blobs: Vec<Blob> = found.data().iter().map(|bytes| Blob::new(bytes.to_vec())).collect();
    work.inputs.attach(&blobs);
    Ok(Workspace { view, previous_edit, log, good_log, log_difference, provenance: None, ..work })
}

const UNREADABLE: &str =
    "The browser's storage did not answer, so your kept work can't be shown. A reload tries again.";

/// Reads what storage gave. The error is `None` if it had nothing, and otherwise what to tell the
/// user. The stored workspace is then left as it is.
fn read(found: JsValue) -> Result<(Found, Workspace), Option<String>> {
    if found.is_undefined() {
        return Err(None);
    }
    if found.is_null() {
        return Err(Some(UNREADABLE.to_owned()));
    }
    let found: Found = found.unchecked_into();
    match decode(&found) {
        Ok(workspace) => Ok((found, workspace)),
        Err(error) => Err(Some(format!(
            "A kept workspace could not be read; a newer release may have saved it: {error}."
        ))),
    }
}

/// Opens a workspace that storage has.
fn enter(app: App, found: &Found, workspace: Workspace, entry: Entry) {
    app.open(workspace);
    app.file_keys.write_value().open(found.id());
    untrack(|| {
        let work = link::to_json(&stored_work(app));
        storage::enter(found, &work, &view_json(app), entry == Entry::New);
    });
}

/// Opens a workspace that storage has yet to hear of.
fn begin(app: App, name: &str, origin: Origin, workspace: Workspace, entry: Entry) {
    app.open(workspace);
    let id = untrack(|| {
        let work = stored_work(app);
        let summary = contents::of_sources(&work.sources);
        let mut parts = vec![link::to_json(&work), view_json(app)];
        parts.extend(log_json(app));
        storage::begin(name, &summary, origin.into(), parts, entry == Entry::New)
    });
    app.file_keys.write_value().open(id);
}

/// Shows what the present history entry stands for: a kept workspace, a link, or else a first
/// visit.
fn fill_entry(app: App, resumed: JsValue) {
    let mut trouble = match read(resumed) {
        Ok((found, workspace)) => return enter(app, &found, workspace, Entry::Present),
        Err(trouble) => trouble,
    };
    let fragment = window().location().hash().unwrap_or_default();
    if !fragment.is_empty() {
        match link::decode(&fragment) {
            Ok(workspace) => {
                let name = name_of_link(&workspace);
                return begin(app, &name, Origin::Link, workspace, Entry::Present);
            }
            Err(error) => trouble = Some(describe(&error)),
        }
    }
    // What stands in for something else must not pass for the user's draft.
    let name = if trouble.is_some() { "An example" } else { "My draft" };
    begin(app, name, Origin::Example, gallery::first_visit(), Entry::Present);
    if let Some(trouble) = trouble {
        app.warn(trouble);
    }
}

fn name_of_link(workspace: &Workspace) -> String {
    const MOST_CHARS: usize = 80;
    let lesson = workspace.lesson.as_ref().map(|it| model::catalogue::title_of(&it.markdown));
    let log = workspace.log.as_ref().map(|log| log.name.as_str());
    let log = log.or(workspace.log_difference.as_ref().map(|difference| difference.bad.as_str()));
    let source = workspace.sources.first().map(|source| source.name.as_str());
    let name: String =
        lesson.or(log).or(source).unwrap_or("Nothing").chars().take(MOST_CHARS).collect();
    format!("{name}, from a link")
}

fn describe(error: &LinkError) -> String {
    format!("The link could not be opened: {error}.")
}

/// Opens a new workspace.
pub fn visit(app: App, name: &str, origin: Origin, workspace: Workspace) {
    keep_all(app);
    begin(app, name, origin, workspace, Entry::New);
}

/// Lists a new workspace, which has no large data, under Open.
pub fn keep_unopened(name: &str, mut work: Workspace) {
    let view = Workspace { view: std::mem::take(&mut work.view), ..Workspace::default() };
    let summary = contents::of_sources(&work.sources);
    storage::keep_unopened(name, &summary, &link::to_json(&work), &link::to_json(&view));
}

pub fn visit_link(app: App, link: &str) {
    match link::decode(link) {
        Ok(workspace) => visit(app, &name_of_link(&workspace), Origin::Link, workspace),
        Err(error) => app.warn(describe(&error)),
    }
}

/// Reads a kept workspace without opening it.
pub async fn peek(id: String) -> Option<Workspace> {
    read(storage::find(id).await).ok().map(|(_, workspace)| workspace)
}

const GONE: &str = "That is no longer in the browser's storage.";

pub async fn open_kept(app: App, id: String) {
    if id == app.save_status.read_untracked().id {
        return;
    }
    match read(storage::find(id).await) {
        Ok((found, mut workspace)) => {
            keep_all(app);
            // It may have been edited in a frame, where the page has no menus.
            workspace.view.embed = false;
            enter(app, &found, workspace, Entry::New);
        }
        Err(trouble) => app.warn(trouble.unwrap_or(GONE.to_owned())),
    }
}

/// Goes back to a version in the open workspace's history. The present one goes into that history.
pub async fn restore(app: App, version: u32) {
    match read(storage::find_version(version).await) {
        Ok((_, mut workspace)) => {
            storage::checkpoint();
            app.clear_selection();
            let logs = Logs::take_from(&mut workspace);
            if !untrack(|| app.logs()).has_same_content(&logs) {
                app.set_logs(logs);
            }
            app.load(Workspace { view: app.view.get_untracked(), ..workspace });
            app.show_toast("Restored");
        }
        Err(trouble) => app.warn(trouble.unwrap_or(GONE.to_owned())),
    }
}
