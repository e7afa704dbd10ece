//! The sliders that set a register budget, and the list that explains what it has cost.

use core_pipeline::{BudgetFile, Family, RegisterBudget};
use leptos::prelude::*;
use link::{PaneKind, Presentation};
use model::Shared;
use model::inspection::{Entry, Explanation, Inspected, Task};
use model::lazy_listing::LazyListing;

use crate::compiler::register_queries;
use crate::edit::Edit;
use crate::panes::Handle;
use crate::panes::viewer::inspect;
use crate::state::App;
use crate::widgets::{button, diagnostic_list, source_link};

/// Of each of R600's GPRs.
pub const CHANNELS: u32 = 4;
/// A slider reaches at least this far past the peak demand, and ends at a multiple of it.
const HEADROOM: u32 = 8;

pub fn files(family: Family) -> &'static [BudgetFile] {
    match family {
        Family::Gcn => &[BudgetFile::Vgprs, BudgetFile::Sgprs],
        Family::R600 => &[BudgetFile::Gprs],
    }
}

fn set(app: App, budget: RegisterBudget) {
    app.options.edit(|options| options.budget = budget);
    // The lines that were selected now hold other instructions.
    app.clear_selection();
}

/// `before` is the listing before scheduling. No budget changes it, so the scale holds still.
pub fn slider(app: App, file: BudgetFile, before: Memo<Shared<LazyListing>>) -> AnyView {
    let limit = Memo::new(move |_| app.options.read().budget.of(file).map(u32::from));
    // Its right end stands for no budget.
    let end = Memo::new(move |last: Option<&u32>| {
        let listing = before.get();
        let demand = match file {
            BudgetFile::Vgprs => listing.peak.vector,
            BudgetFile::Sgprs => listing.peak.scalar,
            BudgetFile::Gprs => listing.peak.vector.div_ceil(CHANNELS),
        };
        // There is no listing while an earlier stage does not fit.
        let known = last.copied().filter(|_| listing.is_empty());
        let end = known.unwrap_or((demand + HEADROOM).next_multiple_of(HEADROOM));
        end.max(limit.get().map_or(0, |limit| limit + 1))
    });
    let slide = move |event| {
        let value = event_target_value(&event).parse::<u16>().ok();
        let limit = value.filter(|&value| u32::from(value) < end.get_untracked());
        let budget = app.options.read_untracked().budget;
        set(app, budget.with(file, limit));
    };
    let words = move || limit.get().map_or("no budget".to_owned(), |limit| file.count(limit));
    let label = format!("{} budget", file.register());
    view! {
        <label class="budget">
            <span>{label.clone()}</span>
            <input
                type="range"
                aria-label=label
                aria-valuetext=words
                min="1"
                max=end
                prop:value=move || limit.get().unwrap_or(u32::MAX).min(end.get())
                on:input=slide
            />
            <b>{words}</b>
        </label>
    }
    .into_any()
}

/// Why the budget is too small, or else each spill, reload and split. `isa` tells whether there are
/// spills without a budget.
pub fn consequences(
    pane: Handle,
    isa: Memo<Shared<LazyListing>>,
    before: Memo<Shared<LazyListing>>,
) -> [AnyView; 2] {
    let app = pane.app;
    let family = pane.watch(|pane| pane.family);
    let task = Memo::new(move |_| {
        let budget = app.options.read().budget;
        let has_budget = budget.limits().any(|(file, _)| file.family() == family.get());
        let spills = isa.get().stats.as_ref().and_then(|stats| stats.get("spills"));
        let [_, ir, _] = register_queries(family.get());
        (has_budget || spills > Some(0)).then_some((ir.kind, Task::ExplainDecisions))
    });
    let result = inspect(pane, before, task);
    let explanation = Memo::new(move |_| match result.get()? {
        Inspected::Explanation(explanation) => Some(explanation),
        Inspected::Picture(_) => None,
    });
    let refusal = move || {
        let chip = app.last_good.get().chip(family.get())?.diagnostics.clone();
        let errors = chip.into_iter().filter(|diagnostic| diagnostic.is_error()).collect();
        let least = explanation.get().and_then(|explanation| explanation.least_budget);
        let raise = least.map(|least| button("Use the least that works", move || set(app, least)));
        Some((diagnostic_list(app, app.last_good, errors)?, raise))
    };
    let list = move || {
        let explanation = explanation.get().filter(|it| !it.summary.is_empty())?;
        let entries = explanation.entries.iter();
        let entries = entries.map(|it| entry(app, family.get(), &explanation, it)).collect_view();
        Some(view! {
            <section class="decisions" aria-label="Spills and splits">
                <p role="status">{explanation.summary.clone()}</p>
                <ul tabindex="0" aria-label="Each spill and split">{entries}</ul>
            </section>
        })
    };
    [refusal.into_any(), list.into_any()]
}

fn entry(app: App, family: Family, explanation: &Explanation, entry: &Entry) -> AnyView {
    let link = |(words, rows): (String, std::ops::Range<u32>)| {
        let pass = explanation.after.clone();
        let go = move |_| {
            app.clear_selection();
            let kind = if family == Family::Gcn { PaneKind::Aco } else { PaneKind::Clauses };
            app.show_pane(kind, |listing| {
                listing.pass = pass.clone();
                listing.presentation = Presentation::Text;
                listing.lines = Some((rows.start, rows.end - 1));
            });
        };
        view! { <button type="button" class="link" on:click=go>{words}</button> }
    };
    view! {
        <li class:consequence=entry.is_consequence>
            <div class="line">
                <span class="badge">{entry.kind.clone()}</span>
                <code>{entry.value.clone()}</code>
                {entry.span.map(|span| source_link(app, app.last_good, span))}
                {entry.links.iter().cloned().map(link).collect_view()}
            </div>
            <p>{entry.text.clone()}</p>
        </li>
    }
    .into_any()
}
