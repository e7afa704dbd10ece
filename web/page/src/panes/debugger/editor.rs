//! The debugger in the editor: the current line, breakpoints, and the value of a variable under the
//! pointer.

use core_source::{FileId, Source};
use leptos::prelude::*;
use link::PaneKind;
use model::Shared;
use model::text::from_utf16;
use model::variables::look_up;
use run_data::{Debugged, Declaration, FileLine, Moment};
use serde_json::json;

use crate::edit::Edit;
use crate::host::{Editor, callback};
use crate::state::App;

/// The last answer that a debugger pane got.
#[derive(Clone, PartialEq)]
pub struct InSource {
    pub(super) debugged: Shared<Debugged>,
    pub(super) declarations: Shared<Vec<Declaration>>,
    /// What its lines and spans are in.
    pub(super) sources: Shared<Vec<Source>>,
    /// The user has stepped to it, and so wants to see its line.
    pub(super) has_moved: bool,
}

impl InSource {
    /// `None` if the text has changed since, which leaves the moment's lines and values untrue.
    fn moment(&self, app: App) -> Option<&Moment> {
        self.debugged.moment.as_ref().filter(|_| *app.sources.read() == *self.sources)
    }
}

/// Ties the editor of a source pane to the debugger. `shown` changes when it turns to another file.
pub fn connect(
    app: App,
    file: Memo<FileId>,
    editor: RwSignal<Option<Editor>, LocalStorage>,
    shown: RwSignal<String>,
) {
    Effect::new(move || {
        let describe =
            move |offset, path: String| untrack(|| describe(app, file.get(), offset, &path));
        let set_breakpoints = move |lines| set_breakpoints(app, file.get_untracked(), lines);
        if let Some(editor) = &*editor.read() {
            editor.connect_debugger(
                callback::<dyn Fn(u32, String) -> Option<String>>(describe),
                callback::<dyn Fn(Vec<u32>)>(set_breakpoints),
            );
        }
    });

    let is_open = Memo::new(move |_| app.view.read().has(PaneKind::Debugger));
    let breakpoints = Memo::new(move |_| app.view.read().breakpoints.clone());
    let current = move || app.debugged.get()?.moment(app)?.line;
    Effect::new(move || {
        shown.track();
        let in_file = |at: FileLine| (at.file == file.get()).then_some(at.line);
        let lines = breakpoints.get().into_iter().filter_map(in_file).collect();
        if let Some(editor) = &*editor.read() {
            editor.show_debugging(is_open.get(), current().and_then(in_file), lines);
        }
    });

    Effect::new(move || {
        let has_moved = app.debugged.get().is_some_and(|debugged| debugged.has_moved);
        if let Some(at) = untrack(current).filter(|_| has_moved) {
            app.view.edit(|view| view.file = at.file.0);
            if let Some(editor) = &*editor.read_untracked() {
                editor.reveal_current_line();
            }
        }
    });
}

fn set_breakpoints(app: App, file: FileId, lines: Vec<u32>) {
    app.view.edit(|view| {
        view.breakpoints.retain(|at| at.file != file);
        view.breakpoints.extend(lines.into_iter().map(|line| FileLine { file, line }));
    });
}

/// A `Description` of web/glue/editor-debugging.ts, as JSON. `offset` counts UTF-16 units.
fn describe(app: App, file: FileId, offset: u32, path: &str) -> Option<String> {
    let debugged = app.debugged.get()?;
    let moment = debugged.moment(app).filter(|it| it.line.is_some() || !it.variables.is_empty())?;
    let offset = app.with_file(file, |_, text| from_utf16(text, offset))?;
    let rows = look_up(&debugged.declarations, &moment.variables, file, offset, path)?;
    Some(json!({ "lane": moment.lane, "rows": rows }).to_string())
}
