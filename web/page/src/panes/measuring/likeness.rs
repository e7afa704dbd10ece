//! Above a diff with the pinned variant: whether both compute the same, and the change in cost.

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
    (move || has_verdict.get().then(|| untrack(|| start(pane)))).into_any()
}

fn start(pane: Handle) -> AnyView {
    let task = Memo::new(move |_| {
        let link::Variant { sources, chips, options } = pane.app.pinned.get().unwrap_or_default();
        let target = chips.of(pane.config.read().effective_family());
        Measuring::Likeness(run_data::Variant { sources, options, target })
    });
    let run = Run::start(pane, task.into());
    let figures = move || match run.result.get()? {
        Measured::Likeness(known) => Some(report(pane.app, &known)),
        _ => None,
    };
    view! { <div class="measuring brief">{run.status()}{run.figures(figures.into_any())}</div> }
        .into_any()
}

fn report(app: App, LikenessReport { sameness, cost_note, changes }: &LikenessReport) -> AnyView {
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
    let sides = "The first is the pinned variant, and the second is the workspace.";
    view! {
        <div class="likeness" tabindex="0" role="group" aria-label="Against the pinned variant">
            <div role="status" title=sides>{verdict(app, sameness)}{notes.collect_view()}</div>
            <div class="cost-change">
                {small(cost_note)}{changes.iter().map(change).collect_view()}
            </div>
        </div>
    }
    .into_any()
}

fn verdict(app: App, sameness: &Sameness) -> AnyView {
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
            ("removed", "Differs", rest, Some(both_values(app, divergence)))
        }
    };
    view! { <div class=class><p><b>{word}</b>{rest}</p>{details}</div> }.into_any()
}

/// The pinned variant's lines are not in the editor, so they lead nowhere.
fn both_values(app: App, Divergence { values, lines, .. }: &Divergence) -> AnyView {
    let [pinned, now] = values.clone();
    let pinned_lines: String =
        lines[0].iter().map(|it| format!(" {}:{}", it.file, it.line)).collect();
    let links = lines[1].iter().map(|place| line_link(app, place)).collect_view();
    view! {
        <p>"Pinned: "<code>{pinned}</code>{pinned_lines}</p>
        <p>"Now: "<code>{now}</code>" "{links}</p>
    }
    .into_any()
}
