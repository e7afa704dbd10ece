//! The second bar: a tab for each stage, the steps from the source to each chip's code, and for each
//! chip a diagram of which hardware stage runs what.

use core_pipeline::{Executable, Family, Part, Stage, Target};
use leptos::prelude::*;
use link::PaneKind;
use model::lazy_listing::name_parts;

use super::commands;
use crate::edit::Edit;
use crate::panes;
use crate::state::App;
use crate::widgets::picker;

pub fn pipeline_bar(app: App) -> AnyView {
    let stages = Memo::new(move |_| app.last_good.get().stages());
    let tab = move |stage: Stage| {
        let is_shown = move || (app.last_good.get().stage == Some(stage)).to_string();
        let title = format!("The {} shader", stage.long_name());
        let press = move |_| show(app, stage, None);
        view! {
            <button type="button" title=title aria-pressed=is_shown on:click=press>
                {stage.to_string()}
            </button>
        }
    };
    view! {
        <div class="bar pipeline">
            <div class="tabs" role="group" aria-label="Stage">
                {move || stages.get().into_iter().map(tab).collect_view()}
            </div>
            <div class="steps" role="group" aria-label="Steps for both chips">
                {step(app, PaneKind::Source, None)}
                {step(app, PaneKind::Spirv, None)}
                {step(app, PaneKind::Nir, None)}
            </div>
            {chip(app, Family::Gcn, "GCN or RDNA chip")}
            {chip(app, Family::R600, "R600 chip")}
            {super::options::switches(app)}
        </div>
    }
    .into_any()
}

/// A form that the shader takes. Its button leads to the pane that shows it.
fn step(app: App, kind: PaneKind, family: Option<Family>) -> AnyView {
    let (name, about) = panes::describe(kind);
    let is_open =
        Memo::new(move |_| app.view.read().panes().any(|pane| commands::shows(pane, kind, family)));
    view! {
        <button
            type="button"
            class="step"
            class:open=is_open
            title=about
            on:click=move |_| commands::go_to_pane(app, kind, family, |_| ())
        >
            {name}
        </button>
    }
    .into_any()
}

/// Turns the output panes to a program, and the editor to the file that has its stage.
fn show(app: App, stage: Stage, extra: Option<Part>) {
    let answer = app.last_good.get();
    let input = answer.report.inputs.iter().find(|input| input.stages.contains(&stage));
    app.clear_selection();
    app.view.edit(|view| {
        view.stage = Some(stage);
        view.extra = extra;
        if let Some(input) = input {
            view.file = input.file.0;
        }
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
    /// What it is, unless it is a stage's own program.
    fn extra(&self) -> Option<Part> {
        self.parts.first().copied().filter(|part| !matches!(part, Part::Stage(_)))
    }
}

fn units(executables: &[Executable]) -> Vec<Unit> {
    let mut units = Vec::new();
    let mut stage = Stage::Vertex;
    for executable in executables {
        stage = match executable.parts.last() {
            Some(&Part::Stage(own)) => own,
            Some(Part::GsCopy) => Stage::Geometry,
            Some(Part::Fetch) => Stage::Vertex,
            // An epilog follows the stage that it serves.
            _ => stage,
        };
        let hardware_stage = executable.stats.hardware_stage.to_string();
        units.push(Unit { parts: executable.parts.clone(), hardware_stage, stage });
    }
    units
}

fn chip(app: App, family: Family, label: &'static str) -> AnyView {
    let chips = move || {
        let of_family = Target::ALL.into_iter().filter(|chip| chip.family() == family);
        of_family.map(|chip| (chip, commands::chip_title(chip))).collect()
    };
    let choose = move |chip| commands::choose_chip(app, chip);
    let own_ir = if family == Family::Gcn { PaneKind::Aco } else { PaneKind::Clauses };
    let diagram = Memo::new(move |_| {
        app.last_good.get().chip(family).map_or_else(Vec::new, |chip| units(&chip.executables))
    });
    let draw = move |unit: Unit| {
        let name = name_parts(&unit.parts);
        let extra = unit.extra();
        let Unit { parts, hardware_stage, stage } = unit;
        let title = format!("{name} runs on the hardware stage {hardware_stage}");
        let is_shown = move || {
            let Some(shown) = app.last_good.get().stage else { return false };
            // A chip that lacks the extra program shows the stage's own.
            let wanted = app.view.read().extra;
            let is_wanted = |unit: &Unit| unit.extra() == wanted && unit.stage == shown;
            let shown_extra = if diagram.read().iter().any(is_wanted) { wanted } else { None };
            shown_extra == extra && (shown == stage || parts.contains(&shown.into()))
        };
        view! {
            <button
                type="button"
                class="unit"
                title=title
                aria-pressed=move || is_shown().to_string()
                on:click=move |_| show(app, stage, extra)
            >
                <span>{name}</span><b>{hardware_stage}</b>
            </button>
        }
    };
    view! {
        <div class="chip" role="group" aria-label=format!("Hardware stages of the {label}")>
            <div class="steps">
                {step(app, own_ir, Some(family))} {step(app, PaneKind::Isa, Some(family))}
            </div>
            {picker(label, chips, move || app.chips.get().of(family), choose)}
            {move || diagram.get().into_iter().map(draw).collect_view()}
        </div>
    }
    .into_any()
}
