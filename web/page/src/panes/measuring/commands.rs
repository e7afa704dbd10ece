//! What the views ask of the page. web/glue/measuring/types.ts has the same `Command`.

use core_pipeline::{Options, Target};
use core_source::Span;
use leptos::prelude::*;
use link::{PaneKind, Profiling, SweepSetUp};
use serde::Deserialize;

use super::run::{Phase, Run};
use super::selection;
use crate::edit::Edit;
use crate::focus::Focus;
use crate::panes::Handle;
use crate::storage;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Command {
    Run,
    Stop,
    Arrange(Profiling),
    SetUp(SweepSetUp),
    /// These two take any span of the line.
    Hover(Option<Span>),
    Select(Option<Span>),
    /// Lights up the relatives of the pane's selected instruction, which is charged to this line.
    SelectInstruction(Option<Span>),
    GoTo(Span),
    Open(PaneKind),
    Apply(Options, Target),
}

pub fn obey(pane: Handle, run: Run, json: &str) {
    let app = pane.app;
    let line_of = |span: Option<Span>| selection::whole_line(app, span?);
    match serde_json::from_slice(json.as_bytes()).expect("the page and its views are of one release")
    {
        Command::Run => run.begin(),
        Command::Stop => run.halt(Phase::Stopped),
        Command::Arrange(profiling) => pane.change(|pane| pane.profiling = profiling),
        Command::SetUp(set_up) => app.view.edit(|view| view.sweep = set_up),
        Command::Hover(span) => app.hovered.edit(|focus| *focus = line_of(span).map(Focus::Source)),
        Command::Select(span) => {
            pane.change(|pane| pane.profiling.instruction = None);
            selection::select_line(app, line_of(span));
        }
        Command::SelectInstruction(span) => selection::select_instruction(pane, line_of(span)),
        Command::GoTo(span) => {
            selection::select_line(app, line_of(Some(span)));
            app.destination.set(Some(span));
            app.show_pane(PaneKind::Source, |_| ());
        }
        Command::Open(kind) => app.show_pane(kind, |_| ()),
        Command::Apply(options, target) => {
            apply(pane, options, target);
            // Only what the sweep sets for itself has changed.
            run.outlast_change();
        }
    }
}

/// Gives the workspace the settings of a sweep's row.
fn apply(pane: Handle, options: Options, target: Target) {
    let app = pane.app;
    let before = app.variant.get();
    storage::checkpoint();
    app.options.set(options);
    app.chips.edit(|chips| chips.choose(target));
    pane.change(|pane| pane.family = target.family());
    app.offer_undo("The workspace now has the row's settings.".to_owned(), move || {
        app.options.set(before.options.clone());
        app.chips.set(before.chips);
    });
}
