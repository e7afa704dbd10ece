//! The second bar: a tab for each stage, and for each chip a diagram of which hardware stage runs what.

use core_pipeline::{Executable, Family, Part, Stage, Target};
use leptos::prelude::*;
use model::sheet::name_parts;

use crate::edit::Edit;
use crate::state::App;
use crate::widgets::picker;

pub fn pipeline_bar(app: App) -> AnyView {
    let stages = Memo::new(move |_| app.good.get().stages());
    let tab = move |stage: Stage| {
        let is_shown = move || (app.good.get().stage == Some(stage)).to_string();
        let title = format!("The {} shader", stage.long_name());
        view! { <button type="button" title=title aria-pressed=is_shown on:click=move |_| show(app, stage, None)>{stage.to_string()}</button> }
    };
    view! {
        <div class="bar pipeline">
            <div class="tabs" role="group" aria-label="Stage">{move || stages.get().into_iter().map(tab).collect_view()}</div>
            {chip(app, Family::Gcn, "GCN or RDNA chip")}
            {chip(app, Family::R600, "R600 chip")}
            {super::options::switches(app)}
        </div>
    }
    .into_any()
}

fn show(app: App, stage: Stage, extra: Option<Part>) {
    let answer = app.good.get();
    let file = answer
        .report
        .inputs
        .iter()
        .find(|input| input.stages.contains(&stage))
        .map(|input| input.file.0);
    app.clear_selection();
    app.view.edit(|view| {
        (view.stage, view.extra, view.file) = (Some(stage), extra, file.unwrap_or(view.file))
    });
}

/// One executable in the diagram.
#[derive(Clone, PartialEq)]
struct Unit {
    parts: Vec<Part>,
    hardware_stage: String,
    /// The stage that it holds or serves.
    stage: Stage,
}

impl Unit {
    fn extra(&self) -> Option<Part> {
        self.parts.first().copied().filter(|part| !matches!(part, Part::Stage(_)))
    }
}

fn units(executables: &[Executable]) -> Vec<Unit> {
    // An epilog follows the stage that it serves.
    let mut previous = Stage::Vertex;
    let unit = |executable: &Executable| {
        previous = match executable.parts.last() {
            Some(&Part::Stage(stage)) => stage,
            Some(Part::GsCopy) => Stage::Geometry,
            Some(Part::Fetch) => Stage::Vertex,
            _ => previous,
        };
        Unit {
            parts: executable.parts.clone(),
            hardware_stage: executable.stats.hardware_stage.to_string(),
            stage: previous,
        }
    };
    executables.iter().map(unit).collect()
}

fn chip(app: App, family: Family, label: &'static str) -> AnyView {
    let chips = move || {
        let of_family = Target::ALL.into_iter().filter(|chip| chip.family() == family);
        of_family
            .map(|chip| {
                (chip, format!("{chip} · {}", chip.about().split(',').next().unwrap_or_default()))
            })
            .collect()
    };
    let choose = move |chip| {
        app.clear_selection();
        app.chips.edit(|chips| chips.choose(chip));
    };
    let diagram = Memo::new(move |_| {
        app.good.get().chip(family).map_or_else(Vec::new, |chip| units(&chip.executables))
    });
    let draw = move |unit: Unit| {
        let (name, extra, stage) = (name_parts(&unit.parts), unit.extra(), unit.stage);
        let title = format!("{name} runs on the hardware stage {}", unit.hardware_stage);
        let parts = unit.parts;
        let is_shown = move || {
            let Some(shown) = app.good.get().stage else { return false.to_string() };
            let wanted = app.view.read().extra;
            let wanted = wanted.filter(|_| {
                diagram.read().iter().any(|unit| unit.extra() == wanted && unit.stage == shown)
            });
            (wanted == extra && (shown == stage || parts.contains(&shown.into()))).to_string()
        };
        view! {
            <button type="button" class="unit" title=title aria-pressed=is_shown on:click=move |_| show(app, stage, extra)>
                <span>{name}</span><b>{unit.hardware_stage}</b>
            </button>
        }
    };
    view! {
        <div class="chip" role="group" aria-label=format!("Hardware stages of the {label}")>
            {picker(label, chips, move || app.chips.get().of(family), choose)}
            {move || diagram.get().into_iter().map(draw).collect_view()}
        </div>
    }
    .into_any()
}
