//! The menu of the lessons that ship, and opening one where the user left it.

use leptos::prelude::*;
use leptos::task::spawn_local;
use link::{Lesson, PaneKind, Workspace};
use model::catalogue::{self, Entry, LESSONS};
use model::{gallery, layout, script};

use super::actions::{expect, warn_of_command};
use super::write_lesson;
use crate::host;
use crate::persistence::{self, Origin};
use crate::state::App;
use crate::widgets::menu_item;

/// Those of the course have their number.
pub fn lesson_label(entry: &Entry) -> String {
    match catalogue::course().position(|other| other == entry) {
        Some(index) => format!("{}. {}", index + 1, entry.title),
        None => entry.title.to_owned(),
    }
}

pub fn lesson_menu(app: App) -> AnyView {
    let item = move |entry: &'static Entry| {
        let item = menu_item(lesson_label(entry), move || open_lesson(app, entry));
        view! { <div class="entry">{item}<small>{host::describe_progress(entry.name)}</small></div> }
    };
    let group = |entries: &'static [Entry]| {
        let items = entries.iter().map(item).collect_view();
        view! { <section><h2>{entries[0].group.title()}</h2>{items}</section> }
    };
    let groups = LESSONS.chunk_by(|a, b| a.group == b.group).map(group).collect_view();
    let write = menu_item("Write a lesson of your own…", move || write_lesson(app));
    view! { <div class="lessons">{groups}<section><hr />{write}</section></div> }.into_any()
}

pub fn open_lesson(app: App, entry: &'static Entry) {
    thread_local! {
        static LAST_CHOSEN: std::cell::Cell<&'static str> = const { std::cell::Cell::new("") };
    }
    LAST_CHOSEN.set(entry.name);
    let opening = app.openings.get_untracked();
    spawn_local(async move {
        let Some(markdown) = host::fetch_lesson(entry.name).await.as_string() else {
            return app.warn("The lesson could not be fetched. Check the connection, or reload.");
        };
        let id = host::workspace_of_lesson(entry.name);
        let kept = match &id {
            Some(id) => persistence::peek(id.clone()).await,
            None => None,
        };
        // The user may have gone on while it loaded.
        if app.openings.get_untracked() != opening || LAST_CHOSEN.get() != entry.name {
            return;
        }

        let earlier = kept.map(|mut workspace| {
            workspace.leave_exercise();
            workspace.lesson.unwrap_or_default()
        });
        match id.zip(earlier) {
            Some((id, earlier)) if earlier.markdown == markdown => {
                persistence::open_kept(app, id).await;
                untrack(|| app.show_pane(PaneKind::Lesson, |_| ()));
            }
            // The user or a release has changed the text. That workspace stays as it is.
            Some((_, Lesson { answers, student, .. })) => {
                start(app, entry, Lesson { answers, student, ..Lesson::new(markdown) });
            }
            None => start(app, entry, Lesson::new(markdown)),
        }
    });
}

/// A lesson's first link sets the scene.
fn start(app: App, entry: &Entry, lesson: Lesson) {
    let first_script = link::scripts(&lesson.markdown).next().unwrap_or_default().to_owned();
    let mut workspace = Workspace { lesson: Some(lesson), ..gallery::first_visit() };
    let outcome = script::run(&first_script, &mut workspace);
    layout::ensure_pane(&mut workspace.view, PaneKind::Lesson);
    persistence::visit(app, entry.title, Origin::Example, workspace);
    match outcome {
        Ok(outcome) => expect(app, outcome),
        Err(why) => warn_of_command(app, &why),
    }
}
