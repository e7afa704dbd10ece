//! What the links and buttons of a lesson do.

use leptos::prelude::*;
use link::{PaneKind, Pick, Workspace};
use model::script::{self, Outcome};
use model::{catalogue, gallery, layout};

use super::opening::open_lesson;
use crate::compiler::query_of;
use crate::edit::Edit;
use crate::state::App;
use crate::{export, storage};

#[derive(strum::EnumString)]
#[strum(serialize_all = "snake_case")]
enum Action {
    Follow,
    FollowInExercise,
    Enter,
    Restart,
    Leave,
    Pick,
    Sign,
    CopyLink,
    SaveLink,
    OpenLesson,
}

/// `text` is the action's commands, title or name. `original` is an exercise's workspace as JSON.
pub fn act(app: App, action: &str, text: String, original: Option<String>) {
    let Ok(action) = action.parse() else { return };
    let original = original.and_then(|json| link::from_json(json.as_bytes()).ok());
    match (action, original) {
        (Action::Follow, _) => {
            // The lesson's own links are about its own shader, and must not edit an answer.
            leave_exercise(app);
            follow(app, &text);
        }
        (Action::FollowInExercise, _) => follow(app, &text),
        (Action::Enter, Some(original)) => {
            switch(app, |workspace| enter_exercise(workspace, &text, &original));
        }
        (Action::Restart, Some(original)) => restart(app, &text, &original),
        (Action::Enter | Action::Restart, None) => app.warn("The exercise could not be opened."),
        (Action::Leave, _) => leave_exercise(app),
        (Action::Pick, _) => answer_with_selection(app),
        (Action::Sign, _) => app.lesson.edit(|it| it.get_or_insert_default().student = text),
        (Action::CopyLink, _) => export::copy_link(app, &export::shareable(app)),
        (Action::SaveLink, _) => export::save_link(&export::url(&export::shareable(app))),
        (Action::OpenLesson, _) => {
            if let Some(entry) = catalogue::LESSONS.iter().find(|entry| entry.name == text) {
                open_lesson(app, entry);
            }
        }
    }
}

/// The workspace with its view, once selections and notices that will not hold have gone.
fn before_change(app: App) -> Workspace {
    app.clear_selection();
    app.notices.set(Vec::new());
    Workspace { view: app.view.get(), ..app.work() }
}

/// For a change that puts another shader into the editor.
fn switch(app: App, change: impl FnOnce(&mut Workspace)) {
    let mut workspace = before_change(app);
    change(&mut workspace);
    storage::checkpoint();
    app.load(workspace);
}

fn enter_exercise(workspace: &mut Workspace, title: &str, original: &Workspace) {
    workspace.enter_exercise(title, original);
    layout::rearrange(&mut workspace.view, &original.view);
    // Where the answer is a copy of a listing, that is what the student was editing.
    if let Some(copy) = workspace.sources.iter().rposition(|source| source.is_copy()) {
        workspace.view.file = copy as u32;
    }
}

fn leave_exercise(app: App) {
    if app.work().open_exercise().is_some() {
        switch(app, Workspace::leave_exercise);
    }
}

fn restart(app: App, title: &str, original: &Workspace) {
    let before = app.work();
    switch(app, |workspace| {
        workspace.leave_exercise();
        workspace.lesson.get_or_insert_default().answers.remove(title);
        enter_exercise(workspace, title, original);
    });
    app.offer_undo("The exercise is as it was at the start.".to_owned(), move || {
        switch(app, |workspace| {
            *workspace = Workspace { view: workspace.view.clone(), ..before.clone() };
        });
    });
}

fn selected_instruction(app: App) -> Option<Pick> {
    let view = app.view.get();
    let pane = view.panes().find(|pane| pane.lines.is_some())?;
    let (row, _) = pane.lines.filter(|(first, last)| first == last)?;
    let query = query_of(pane).filter(|query| query.against.is_none())?;
    let listing = app.last_good.get().listing(&query)??;
    let describe = |row| Some((listing.line(row)?.opcode()?, listing.spans(row).first().copied()));
    Pick::of_row(query.kind, &listing.parts, row as usize, describe)
}

fn answer_with_selection(app: App) {
    let Some(pick) = selected_instruction(app) else {
        return app.warn("First click one instruction, in a listing that is not a diff.");
    };
    app.notices.set(Vec::new());
    app.lesson.edit(|lesson| {
        if let Some(link::Lesson { open: Some(open), answers, .. }) = lesson {
            answers.entry(open.title.clone()).or_default().pick = Some(pick);
        }
    });
}

/// Has the panes look for the text that a script points at. Effects run before the timer, so the
/// question for the new view is under way by then.
pub fn expect(app: App, outcome: Outcome) {
    set_timeout(move || app.expectation.set(outcome.expectation), std::time::Duration::ZERO);
}

pub fn warn_of_command(app: App, why: &str) {
    app.warn(format!("The lesson's command {why}."));
}

/// Carries out a link's commands on a copy of the workspace, so that a bad one changes nothing.
fn follow(app: App, commands: &str) {
    let mut workspace = before_change(app);
    let outcome = match script::run(commands, &mut workspace) {
        Ok(outcome) => outcome,
        Err(why) => return warn_of_command(app, &why),
    };
    if !workspace.view.has(PaneKind::Lesson) {
        layout::add_pane(&mut workspace.view, PaneKind::Lesson);
    }

    let old_sources = app.sources.get();
    if workspace.sources != old_sources {
        storage::checkpoint();
    }
    let was_example = gallery::EXAMPLES.iter().any(|example| example.sources() == old_sources);
    if outcome.has_opened_example && !was_example && workspace.sources != old_sources {
        let text = "The lesson's example took the place of your text.".to_owned();
        app.offer_undo(text, move || {
            storage::checkpoint();
            app.clear_selection();
            app.view.edit(|view| view.file = 0);
            app.sources.set(old_sources.clone());
        });
    }

    app.load(workspace);
    if let Some(kind) = outcome.pane {
        app.show_pane(kind, |_| ());
    }
    expect(app, outcome);
}
