//! The panes that list one form of the shader: SPIR-V, NIR, ACO, clauses and ISA.

use core_pipeline::executable::{Stat, Stats};
use core_session::IrKind;
use leptos::prelude::*;
use link::{Baseline, Presentation};
use model::Shared;
use model::accuracy::Accuracy;
use model::lazy_listing::LazyListing;

use super::timeline::Timeline;
use super::viewer::Viewer;
use super::{Content, Handle, copies, measuring};
use crate::compiler::query_of;
use crate::widgets::{Icon, diagnostic_list, icon_toggle, picker};

/// Figures that are shown only when they are not zero.
const RARE_FIGURES: [&str; 2] = ["spills", "scratch"];
/// More than these wait behind "all".
const HEADLINE_FIGURES: usize = 5;

pub(super) fn content(pane: Handle) -> Content {
    let app = pane.app;
    let kind = pane.config.read_untracked().kind.ir().unwrap_or(IrKind::Nir);
    let query = pane.watch(query_of);
    let listing = Memo::new(move |last: Option<&Shared<LazyListing>>| {
        match query.get().and_then(|query| app.last_good.get().listing(&query)) {
            Some(answered) => answered.unwrap_or_default(),
            // The question is on its way.
            None => last.cloned().unwrap_or_default(),
        }
    });
    let viewer = Viewer::new(pane, listing);
    let timeline = Timeline::new(viewer, kind);
    let shows_timeline = pane.watch(|pane| pane.timeline);

    let controls = (
        matches!(kind, IrKind::Nir | IrKind::Isa).then(|| pane.family_picker()),
        has_passes(kind).then(|| timeline.picker()),
        presentation_picker(viewer, kind),
    );
    let first_tool = match kind {
        IrKind::Spirv => None,
        IrKind::Isa => {
            let shows_words = pane.watch(|pane| pane.words);
            let set = move |is_on| pane.change(|pane| pane.words = is_on);
            Some(icon_toggle(Icon::Words, "Machine words", shows_words.into(), set))
        }
        _ => {
            let set = move |is_on| pane.change(|pane| pane.timeline = is_on);
            Some(icon_toggle(Icon::Timeline, "Pass timeline", shows_timeline.into(), set))
        }
    };
    let diagnostics = Memo::new(move |_| {
        let answer = app.last_good.get();
        let chip = answer.chip(pane.config.read().effective_family());
        // SPIR-V and NIR that exist are not at fault.
        chip.filter(|_| kind > IrKind::Nir || listing.get().is_empty())
            .map(|chip| chip.diagnostics.clone())
            .unwrap_or_default()
    });
    let stats = Memo::new(move |_| {
        listing.get().stats.clone().filter(|_| matches!(kind, IrKind::Isa | IrKind::Clauses))
    });
    let accuracy = Memo::new(move |_| {
        let answer = app.last_good.get();
        let chip = answer.chip(pane.config.read().effective_family());
        chip.map(|chip| Accuracy::of(chip.target))
    });
    let shows_all = pane.watch(|pane| pane.all_figures);
    let body = view! {
        <div
            class="split"
            class:stale=move || app.is_stale()
            on:keydown=move |event| timeline.step_on_key(&event)
        >
            {move || shows_timeline.get().then(|| timeline.panel())}
            <div class="stack">
                {move || diagnostic_list(app, app.last_good, diagnostics.get())}
                {copies::skipped_note(viewer, kind)}
                {measuring::likeness::bar(pane)}
                {viewer.view()}
                {copies::edit_button(viewer, kind)}
                {move || stats.get().map(|stats| statistics(pane, stats, accuracy.get(), shows_all))}
            </div>
        </div>
    };
    Content {
        controls: controls.into_any(),
        tools: (first_tool, viewer.tools()).into_any(),
        body: body.into_any(),
    }
}

/// SPIR-V and machine code are each made in one step.
fn has_passes(kind: IrKind) -> bool {
    matches!(kind, IrKind::Nir | IrKind::Aco | IrKind::Clauses)
}

fn presentation_picker(viewer: Viewer, kind: IrKind) -> AnyView {
    let pane = viewer.pane;
    let choices = move || {
        let plain = |shown, label: &str| ((shown, Baseline::default()), label.to_owned());
        let diff = |against, label: &str| ((Presentation::Diff, against), label.to_owned());
        let mut choices = vec![plain(Presentation::Text, "Text")];
        match kind {
            IrKind::Nir | IrKind::Aco => choices.push(plain(Presentation::Graph, "Graph")),
            IrKind::Clauses => choices.push(plain(Presentation::Grid, "Slots")),
            IrKind::Spirv | IrKind::Isa => {}
        }
        if has_passes(kind) {
            choices.push(plain(Presentation::Dominators, "Dominators"));
            if kind != IrKind::Nir {
                choices.push(plain(Presentation::Dependences, "Dependences"));
                choices.push(plain(Presentation::Interference, "Interference"));
            }
            choices.push(diff(Baseline::PreviousPass, "Diff: pass"));
        }
        choices.push(diff(Baseline::PreviousEdit, "Diff: edit"));
        choices.push(diff(Baseline::Pinned, "Diff: pinned"));
        choices
    };
    let choose = move |(presentation, baseline)| {
        if baseline == Baseline::Pinned {
            pane.app.ensure_pinned();
        }
        let listing = viewer.listing.get();
        let selected_block = viewer.selection.get().and_then(|rows| listing.block_at(rows.start));
        pane.change(|pane| {
            // All views but a diff show the same lines, so the selection carries over.
            if [pane.presentation, presentation].contains(&Presentation::Diff) {
                pane.lines = None;
            }
            pane.block = selected_block.map(|index| listing.blocks[index].id).or(pane.block);
            pane.camera = None;
            pane.presentation = presentation;
            pane.baseline = baseline;
        });
    };
    let chosen = move || (pane.config.read().presentation, pane.config.read().baseline);
    picker("View", choices, chosen, choose)
}

pub(super) fn figure(Stat { name, value, about }: Stat) -> AnyView {
    view! {
        <span class="figure" title=about.into_owned()>
            <b>{value.to_string()}</b>" "{name.replace('_', " ")}
        </span>
    }
    .into_any()
}

fn statistics(
    pane: Handle,
    Stats { figures, mut notes, .. }: Stats,
    accuracy: Option<Accuracy>,
    shows_all: Memo<bool>,
) -> AnyView {
    notes.extend(accuracy.iter().map(|accuracy| accuracy.details.clone()));
    let accuracy = accuracy.map(|Accuracy { summary, details }| {
        view! { <span class="accuracy" title=details>{summary}</span> }
    });
    let is_shown = |(index, stat): &(usize, Stat)| {
        let is_rare = RARE_FIGURES.iter().any(|name| stat.name.contains(name));
        shows_all.get() || if is_rare { stat.value > 0 } else { *index < HEADLINE_FIGURES }
    };
    let shown = figures.into_iter().enumerate().filter(is_shown);
    let toggle = move |_| pane.change(|pane| pane.all_figures = !pane.all_figures);
    let note = |note| view! { <p>{note}</p> };
    view! {
        <div class="foot statistics">
            {shown.map(|(_, stat)| figure(stat)).collect_view()}
            <button type="button" class="link" on:click=toggle>
                {if shows_all.get() { "fewer" } else { "more" }}
            </button>
            {accuracy}
            {shows_all.get().then(|| notes.into_iter().map(note).collect_view())}
        </div>
    }
    .into_any()
}
