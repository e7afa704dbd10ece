//! The lesson pane: Markdown whose links drive the other panes, exercises that check themselves,
//! and a place to write one's own. web/glue/lesson draws it, and a worker checks the answers.

mod actions;
mod editor;
mod menu;
mod opening;

use std::time::Duration;

use leptos::prelude::*;
use link::Workspace;
use model::catalogue::{self, Group, LESSONS};
use model::protocol::{LessonJob, Reply, WorkbenchJob};
use serde_json::{Value, json};

pub use editor::write_lesson;
pub use menu::{lesson_label, lesson_menu};
pub use opening::open_lesson;

use super::{Content, Handle, search};
use crate::host::{self, callback};
use crate::state::App;
use crate::widgets::checkbox;
use crate::worker::Worker;

/// Answers are checked once typing has rested this long.
const REST: Duration = Duration::from_millis(300);

pub(super) fn content(pane: Handle) -> Content {
    let app = pane.app;
    let is_editing = RwSignal::new(editor::is_untouched(app));
    let board = check_answers(app);
    let state = Memo::new(move |_| state(app, is_editing.get()));
    let root = NodeRef::<leptos::html::Div>::new();
    Effect::new(move || {
        let Some(root) = root.get() else { return };
        let act = move |action: String, text: Option<String>, original: Option<String>| {
            untrack(|| actions::act(app, &action, text.unwrap_or_default(), original));
        };
        let act = callback::<dyn Fn(String, Option<String>, Option<String>)>(act);
        host::show_lesson(&root, &state.read(), &board.read(), act);
    });
    let body = view! {
        {move || is_editing.get().then(|| editor::editor(app))}
        <div class="scroll-area prose" tabindex="0" role="group" aria-label="Lesson">
            <div class="lesson-body" node_ref=root />
        </div>
    };
    let controls = checkbox("Edit", is_editing.into(), move |is_on| is_editing.set(is_on));
    search::with_tools(pane, controls, body.into_any())
}

/// The JSON of `State` in web/glue/lesson/types.ts.
fn state(app: App, is_editing: bool) -> String {
    let lesson = app.lesson.get().unwrap_or_default();
    let title = catalogue::title_of(&lesson.markdown);
    let entry = |entry: &catalogue::Entry| {
        let is_in_course = entry.group == Group::Course;
        json!({ "name": entry.name, "title": entry.title, "isInCourse": is_in_course })
    };
    let state = json!({
        "markdown": lesson.markdown,
        "open": lesson.open.map(|open| open.title),
        "student": lesson.student,
        "isEditing": is_editing,
        "lessons": LESSONS.iter().map(entry).collect::<Value>(),
        "index": LESSONS.iter().position(|entry| entry.title == title),
    });
    state.to_string()
}

/// Gives the JSON of the worker's latest `Board`. A lesson without exercises starts no worker.
fn check_answers(app: App) -> RwSignal<String> {
    let board = RwSignal::new(String::new());
    let worker = Worker::runner(app, move |reply| match reply {
        Reply::Lesson(json) => board.set(json),
        Reply::Refused(error) => app.warn(error.message),
        _ => {}
    });
    let job = Memo::new(move |_| {
        let lesson = app.lesson.get().filter(|lesson| lesson.markdown.contains("exercise"))?;
        // The editor's text matters only while it is an answer.
        let work = if lesson.open.is_some() { app.work() } else { Workspace::default() };
        let inputs = Default::default();
        Some(link::to_json(&Workspace { lesson: Some(lesson), inputs, pinned: None, ..work }))
    });
    Effect::new(move |timer: Option<Option<TimeoutHandle>>| {
        let rest = if timer.is_some() { REST } else { Duration::ZERO };
        if let Some(timer) = timer.flatten() {
            timer.clear();
        }
        worker.supersede();
        let Some(json) = job.get() else {
            board.set(String::new());
            return None;
        };
        let check = move || {
            // The pane may have been closed meanwhile.
            if !board.is_disposed() {
                worker.run(WorkbenchJob::Lesson(LessonJob::Check(json)).into());
            }
        };
        set_timeout_with_handle(check, rest).ok()
    });
    board
}
