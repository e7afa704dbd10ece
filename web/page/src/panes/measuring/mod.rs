//! The profile, the sweep, and the verdict on a pinned variant.
//!
//! Their views are in web/glue/measuring, which is fetched when the first of them opens. This side
//! keeps a worker's result in step with the workspace, and does what a view asks for.

mod commands;
mod run;
mod selection;

use core_pipeline::Family;
use leptos::html::Div;
use leptos::prelude::*;
use link::{Baseline, Pane, PaneKind, Presentation, SweepSetUp};
use model::protocol::{Measuring, RunJob};
use run_data::RunRequest;
use serde_json::json;

use self::run::Run;
use super::{Content, Handle, search};
use crate::host::{MeasuringView, callback};

#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
enum Kind {
    Profile,
    Sweep,
    Likeness,
}

pub(super) fn content(pane: Handle) -> Content {
    let is_sweep = pane.config.read_untracked().kind == PaneKind::Sweep;
    let kind = if is_sweep { Kind::Sweep } else { Kind::Profile };
    search::with_tools(pane, pane.family_picker(), view(pane, kind))
}

/// Of the listings that compare one chip's code with the pinned variant, the last has the verdict.
pub(super) fn likeness(pane: Handle) -> AnyView {
    let has_verdict = Memo::new(move |_| {
        let family = pane.config.read().effective_family();
        let compares = |other: &&Pane| {
            other.presentation == Presentation::Diff
                && other.baseline == Baseline::Pinned
                && other.effective_family() == family
        };
        let view = pane.app.view.read().uncovered();
        let last = view.panes().filter(compares).last();
        pane.app.pinned.read().is_some() && last.is_some_and(|last| last.key.0 == pane.key)
    });
    (move || has_verdict.get().then(|| view(pane, Kind::Likeness))).into_any()
}

/// What is to be measured, for the workspace as it stands.
fn job(pane: Handle, kind: Kind) -> RunJob {
    let app = pane.app;
    let family: Family = pane.config.read().effective_family();
    let task = match kind {
        Kind::Profile => Measuring::Profile { is_thorough: pane.config.read().profiling.is_thorough },
        // Plotting another column needs no new run.
        Kind::Sweep => Measuring::Sweep(SweepSetUp { plotted: None, ..app.view.read().sweep.clone() }),
        Kind::Likeness => {
            let link::Variant { sources, chips, options } = app.pinned.get().unwrap_or_default();
            Measuring::Likeness(run_data::Variant { sources, options, target: chips.of(family) })
        }
    };
    let link::Variant { sources, chips, options } = app.variant.get();
    let target = chips.of(family);
    let request = RunRequest { sources, options, target, interpret: false, inputs: app.inputs.get() };
    RunJob::Measure(request, task)
}

fn view(pane: Handle, kind: Kind) -> AnyView {
    let app = pane.app;
    let shown = StoredValue::new_local(MeasuringView::new(kind.into()));
    let show_result = move |result: &str| shown.read_value().show_result(result);
    let run = Run::start(app, kind, Memo::new(move |_| job(pane, kind)), Box::new(show_result));

    let node = NodeRef::<Div>::new();
    Effect::new(move || {
        if let Some(root) = node.get() {
            let obey = move |command: String| untrack(|| commands::obey(pane, run, &command));
            shown.read_value().mount(&root, callback::<dyn Fn(String)>(obey));
        }
    });
    on_cleanup(move || {
        shown.try_with_value(MeasuringView::destroy);
    });

    // A `State` of web/glue/measuring/types.ts.
    let state = Memo::new(move |_| {
        let is_linked = kind == Kind::Profile && run.is_current.get();
        let lines = |focus| if is_linked { selection::lines_of(app, focus) } else { Vec::new() };
        let phase: &str = run.phase.get().into();
        let state = json!({
            "phase": phase,
            "progress": run.progress.get(),
            "is_current": run.is_current.get(),
            "profiling": pane.config.read().profiling,
            "sweep": app.view.read().sweep,
            "selected": lines(app.selected),
            "hovered": lines(app.hovered),
        });
        state.to_string()
    });
    Effect::new(move || shown.read_value().show_state(&state.get()));
    if kind == Kind::Profile {
        selection::follow_listings(pane, run.is_current);
    }
    let name: &str = kind.into();
    view! { <div class="measuring" data-view=name node_ref=node /> }.into_any()
}
