//! Above a diff with the pinned variant, and below an edited copy: whether both compute the same,
//! and the change in cost.

use core_pipeline::Family;
use leptos::prelude::*;
use link::{Baseline, Pane, Presentation};
use model::measured::{CostChange, LikenessReport, Measured, counted};
use model::protocol::Measuring;
use run_data::{Divergence, Likeness, Sameness};

use super::run::Run;
use super::selection::line_link;
use super::small;
use crate::panes::Handle;
use crate::state::App;

/// What the two that are compared are called.
struct Sides {
    names: [&'static str; 2],
    label: &'static str,
    about: &'static str,
}

const PINNED: Sides = Sides {
    names: ["Pinned: ", "Now: "],
    label: "Against the pinned variant",
    about: "The first is the pinned variant, and the second is the workspace.",
};

const ORIGINAL: Sides = Sides {
    names: ["Original: ", "Copy: "],
    label: "Against the original",
    about: "The first is the original, and the second is the copy.",
};

/// Of the listings that compare one chip's code with the pinned variant, the last has the verdict.
pub(in crate::panes) fn bar(pane: Handle) -> AnyView {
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
    let app = pane.app;
    let family = pane.watch(Pane::effective_family);
    let pinned = Signal::derive(move || app.pinned.get().unwrap_or_default());
    (move || has_verdict.get().then(|| untrack(|| start(app, family.into(), pinned, &PINNED))))
        .into_any()
}

/// Compares the workspace with what it is without its copies.
pub(in crate::panes) fn of_copy(pane: Handle, family: Family) -> AnyView {
    let app = pane.app;
    start(app, family.into(), Signal::derive(move || app.variant.get().original()), &ORIGINAL)
}

fn start(
    app: App,
    family: Signal<Family>,
    first: Signal<link::Variant>,
    sides: &'static Sides,
) -> AnyView {
    let task = Memo::new(move |_| {
        let link::Variant { sources, chips, options } = first.get();
        let target = chips.of(family.get());
        Measuring::Likeness(Box::new(run_data::Variant { sources, options, target }))
    });
    let run = Run::start_on(app, family, task.into());
    let figures = move || match run.result.get()? {
        Measured::Likeness(known) => Some(report(app, &known, sides)),
        _ => None,
    };
    view! { <div class="measuring brief">{run.status()}{run.figures(figures.into_any())}</div> }
        .into_any()
}

fn report(app: App, report: &LikenessReport, sides: &Sides) -> AnyView {
    let LikenessReport { sameness, cost_note, changes } = report;
    let change = |CostChange { title, values, change, is_better }: &CostChange| {
        let class = if *is_better { "added" } else { "removed" };
        view! {
            <span class="figure">
                {title.clone()}" "<b>{values.clone()}</b>" "
                <b class=class hidden=change.is_empty()>{change.clone()}</b>
            </span>
        }
    };
    let notes = sameness.notes.iter().map(|note| small(format!("Note: {note}. ")));
    view! {
        <div class="likeness" tabindex="0" role="group" aria-label=sides.label>
            <div role="status" title=sides.about>
                {verdict(app, sameness, sides)}{notes.collect_view()}
            </div>
            <div class="cost-change">
                {small(cost_note)}{changes.iter().map(change).collect_view()}
            </div>
        </div>
    }
    .into_any()
}

fn verdict(app: App, sameness: &Sameness, sides: &Sides) -> AnyView {
    let (class, word, rest, details) = match &sameness.verdict {
        Likeness::Same => {
            let code =
                if sameness.ran_machine_code { "machine code agrees" } else { "sources agree" };
            let values = counted(sameness.compared, "value");
            let sets = counted(sameness.rounds.into(), "set");
            ("added", "Same results.", format!(" The {code} in {values}, on {sets} of data."), None)
        }
        Likeness::CannotTell(reason) => ("related", "Cannot tell:", format!(" {reason}."), None),
        Likeness::Differs(divergence) => {
            let at = divergence.invocation.as_ref().map(|it| format!(", at {it}"));
            let rest = format!(" in {}{}.", divergence.what, at.unwrap_or_default());
            ("removed", "Differs", rest, Some(both_values(app, divergence, sides)))
        }
    };
    view! { <div class=class><p><b>{word}</b>{rest}</p>{details}</div> }.into_any()
}

/// The pinned variant's lines are not in the editor, so they lead nowhere.
fn both_values(app: App, Divergence { values, lines, .. }: &Divergence, sides: &Sides) -> AnyView {
    let [pinned, now] = values.clone();
    let pinned_lines: String =
        lines[0].iter().map(|it| format!(" {}:{}", it.file, it.line)).collect();
    let links = lines[1].iter().map(|place| line_link(app, place)).collect_view();
    view! {
        <p>{sides.names[0]}<code>{pinned}</code>{pinned_lines}</p>
        <p>{sides.names[1]}<code>{now}</code>" "{links}</p>
    }
    .into_any()
}
