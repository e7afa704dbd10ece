//! Where a lecturer writes a lesson.

use leptos::prelude::*;
use leptos::task::spawn_local;
use link::{Lesson, PaneKind};
use model::protocol::{LessonJob, Reply, WorkbenchJob};

use crate::edit::Edit;
use crate::export;
use crate::panes::describe;
use crate::state::App;
use crate::widgets::{button, checkbox};
use crate::worker::run_once;

const TEMPLATE: &str = include_str!("../../../../../assets/lessons/template.md");

pub fn write_lesson(app: App) {
    if app.lesson.read_untracked().is_none() {
        app.lesson.set(Some(Lesson::new(TEMPLATE)));
    }
    app.show_pane(PaneKind::Lesson, |_| ());
}

/// Whether the lesson is one that the user has yet to write.
pub fn is_untouched(app: App) -> bool {
    app.lesson.read_untracked().as_ref().is_some_and(|lesson| lesson.markdown == TEMPLATE)
}

fn add_exercise(app: App) {
    let job = WorkbenchJob::Lesson(LessonJob::Template(link::to_json(&app.work()))).into();
    let opening = app.openings.get();
    spawn_local(async move {
        if let Some(Reply::Lesson(markdown)) = run_once(app, job).await
            && app.openings.get_untracked() == opening
        {
            app.lesson.edit(|lesson| lesson.get_or_insert_default().markdown += &markdown);
        }
    });
}

fn copy_for_students(app: App) {
    let mut workspace = export::shareable(app);
    if workspace.open_exercise().is_some() {
        // The hash is of the code for the lecturer's own answer.
        workspace.provenance = None;
    }
    export::copy_link(app, &workspace.without_answers());
}

pub fn editor(app: App) -> AnyView {
    let text = Memo::new(move |_| app.lesson.get().unwrap_or_default().markdown);
    let kinds =
        Memo::new(move |_| app.view.read().panes().map(|pane| pane.kind).collect::<Vec<_>>());
    let concealer = move |(index, kind): (usize, PaneKind)| {
        let is_concealed = Signal::derive(move || {
            app.view.read().panes().nth(index).is_some_and(|pane| pane.concealed)
        });
        let set = move |is_on| {
            app.view.edit(|view| {
                if let Some(pane) = view.panes_mut().nth(index) {
                    pane.concealed = is_on;
                }
            })
        };
        (kind != PaneKind::Lesson).then(|| checkbox(describe(kind).0, is_concealed, set))
    };
    let write = move |event| {
        app.lesson
            .edit(|lesson| lesson.get_or_insert_default().markdown = event_target_value(&event))
    };
    view! {
        <textarea
            class="markdown"
            aria-label="The lesson's Markdown"
            prop:value=text
            on:input=write
        />
        <div class="foot">
            <small>"Hide until revealed:"</small>
            {move || kinds.get().into_iter().enumerate().map(concealer).collect_view()}
        </div>
        <div class="foot">
            {button("Add an exercise on this shader", move || add_exercise(app))}
            {button("Copy a link for students", move || copy_for_students(app))}
        </div>
    }
    .into_any()
}
