//! Opens a lesson that ships, where the user left it.

use leptos::prelude::*;
use leptos::task::spawn_local;
use link::{Lesson, PaneKind, Workspace};
use model::catalogue::Entry;
use model::{gallery, layout, script};

use super::actions::{expect, warn_of_command};
use crate::edit::Edit;
use crate::host;
use crate::persistence::{self, Origin};
use crate::state::App;

pub fn open_lesson(app: App, entry: &'static Entry) {
    app.awaited_lesson.set(Some(entry.name));
    spawn_local(async move {
        fetch_and_open(app, entry).await;
        app.awaited_lesson.edit(|awaited| *awaited = awaited.filter(|&name| name != entry.name));
    });
}

async fn fetch_and_open(app: App, entry: &'static Entry) {
    let opening = app.openings.get_untracked();
    let Some(markdown) = host::fetch_lesson(entry.name).await.as_string() else {
        return app.warn("The lesson could not be fetched. Check the connection, or reload.");
    };
    let id = host::workspace_of_lesson(entry.name);
    let kept = match &id {
        Some(id) => persistence::peek(id.clone()).await,
        None => None,
    };
    // The user may have gone on while it loaded.
    if app.openings.get_untracked() != opening
        || app.awaited_lesson.get_untracked() != Some(entry.name)
    {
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
