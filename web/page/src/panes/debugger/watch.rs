//! Which pixel or invocation the debugger follows.

use core_pipeline::Stage;
use leptos::prelude::*;
use run_data::Watch;

use crate::edit::Edit;
use crate::panes::Handle;
use crate::state::App;
use crate::widgets::{number_field, picker};

/// What the user chose, if the pipeline still has that stage; else something of the stage on show.
pub fn chosen(app: App) -> Watch {
    let answer = app.last_good.get();
    let stages = answer.stages();
    // A pixel of a compute shader's image stands for the invocation that writes it, until that has
    // been found.
    let is_possible = |watch: &Watch| {
        stages.contains(&watch.stage())
            || matches!(watch, Watch::Pixel(_)) && stages == [Stage::Compute]
    };
    let chosen = app.view.read().watch.filter(is_possible);
    chosen.unwrap_or_else(|| first_of(app, answer.stage.unwrap_or(Stage::Fragment)))
}

/// Turns to the start of another invocation's wave.
pub fn follow(pane: Handle, watch: Watch) {
    pane.app.view.edit(|view| view.watch = Some(watch));
    pane.change(|pane| {
        pane.debugging.steps = 0;
        pane.debugging.visits = None;
        pane.debugging.lane = None;
    });
}

/// The middle pixel, or the first invocation.
fn first_of(app: App, stage: Stage) -> Watch {
    match stage {
        Stage::Fragment => Watch::Pixel(app.inputs.read().size.map(|length| length / 2)),
        Stage::Compute => Watch::Invocation([0; 3]),
        stage => Watch::Vertex { stage, index: 0 },
    }
}

fn coordinates(watch: &mut Watch) -> &mut [u32] {
    match watch {
        Watch::Pixel(pixel) => pixel,
        Watch::Invocation(id) => id,
        Watch::Vertex { index, .. } => std::slice::from_mut(index),
    }
}

pub fn fields(pane: Handle, watch: Memo<Watch>) -> AnyView {
    let app = pane.app;
    let stage = Memo::new(move |_| watch.get().stage());
    let stages = move || {
        let label = |stage: Stage| {
            if stage == Stage::Fragment {
                "Pixel".to_owned()
            } else {
                format!("{stage} invocation")
            }
        };
        let mut stages = app.last_good.get().stages();
        if !stages.contains(&stage.get()) {
            stages.push(stage.get());
        }
        stages.into_iter().map(|stage| (stage, label(stage))).collect()
    };
    let field = move |axis: usize| {
        let value = Signal::derive(move || {
            coordinates(&mut watch.get()).get(axis).map_or(0.0, |&value| value.into())
        });
        number_field(["x", "y", "z"][axis].to_owned(), value, move |value| {
            let mut changed = watch.get();
            if let Some(coordinate) = coordinates(&mut changed).get_mut(axis) {
                *coordinate = value as u32;
            }
            follow(pane, changed);
        })
    };
    // Only another stage makes new fields, so typing in one does not take it away.
    let fields = move || {
        let stage = stage.get();
        let mut first = untrack(|| first_of(app, stage));
        (0..coordinates(&mut first).len()).map(field).collect_view()
    };
    let choose_stage = move |stage| follow(pane, first_of(app, stage));
    (picker("Invocation", stages, move || stage.get(), choose_stage), fields).into_any()
}
