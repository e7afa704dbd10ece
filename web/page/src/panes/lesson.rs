//! The lesson pane: Markdown whose links drive the other panes, and a place to write one's own.

use leptos::prelude::*;
use link::{Lesson, PaneKind, Workspace};
use model::script::{self, Outcome};
use model::{gallery, layout};

use super::{Content, Handle, describe, search};
use crate::edit::Edit;
use crate::host::{self, callback};
use crate::persistence::{Origin, visit};
use crate::state::App;
use crate::storage;
use crate::widgets::{button, checkbox};

const TEMPLATE: &str = include_str!("../../../../assets/lessons/template.md");

/// A lesson's first link sets the scene.
pub fn start_lesson(app: App, markdown: &str) {
    let mut workspace = Workspace { lesson: Some(Lesson::new(markdown)), ..gallery::first_visit() };
    let outcome = script::run(gallery::first_script(markdown).unwrap_or_default(), &mut workspace);
    layout::ensure_pane(&mut workspace.view, PaneKind::Lesson);
    visit(app, gallery::title_of(markdown), Origin::Example, workspace);
    match outcome {
        Ok(outcome) => expect(app, outcome),
        Err(why) => warn_of_command(app, &why),
    }
}

pub fn write_lesson(app: App) {
    if app.lesson.read_untracked().is_none() {
        app.lesson.set(Some(Lesson::new(TEMPLATE)));
    }
    app.show_pane(PaneKind::Lesson, |_| ());
}

/// Has the panes look for the text that a script points at. Effects run before the timer, so the
/// question for the new view is under way by then.
fn expect(app: App, outcome: Outcome) {
    set_timeout(move || app.expectation.set(outcome.expectation), std::time::Duration::ZERO);
}

fn warn_of_command(app: App, why: &str) {
    app.warn(format!("The lesson's command {why}."));
}

/// Carries out a link's commands on a copy of the workspace, so that a bad one changes nothing.
fn follow(app: App, commands: &str) {
    app.clear_selection();
    app.notices.set(Vec::new());
    let mut workspace = Workspace { view: app.view.get(), ..app.work() };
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
    if outcome.has_opened_example && !was_example {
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

pub(super) fn content(pane: Handle) -> Content {
    let app = pane.app;
    let text = Memo::new(move |_| app.lesson.get().unwrap_or_default().markdown);
    let is_editing = RwSignal::new(text.get_untracked() == TEMPLATE);
    let next = move || {
        let &next = gallery::LESSONS.iter().skip_while(|&&lesson| lesson != *text.read()).nth(1)?;
        Some(button(format!("Next: {}", gallery::title_of(next)), move || start_lesson(app, next)))
    };
    let article = NodeRef::<leptos::html::Div>::new();
    Effect::new(move || {
        let Some(article) = article.get() else { return };
        let follow = callback::<dyn Fn(String)>(move |commands: String| follow(app, &commands));
        host::show_markdown(&article, &text.get(), follow);
    });
    let body = view! {
        {move || is_editing.get().then(|| editor(app, text))}
        <div class="scroll-area prose" tabindex="0" role="group" aria-label="Lesson">
            <div class="article" node_ref=article /> {next}
        </div>
    };
    let controls = checkbox("Edit", is_editing.into(), move |is_on| is_editing.set(is_on));
    search::with_tools(pane, controls, body.into_any())
}

fn editor(app: App, text: Memo<String>) -> AnyView {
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
    }
    .into_any()
}
