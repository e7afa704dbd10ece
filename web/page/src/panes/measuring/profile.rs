//! The profile pane: the totals, the findings, one breakdown of the cost, and the selected access.

use core_source::Span;
use leptos::prelude::*;
use link::{Breakdown, Measure, PaneKind};
use model::Shared;
use model::measured::{MEASURES, MeasureInfo, Measured, ProfileReport};
use model::protocol::Measuring;
use run_data::{Defect, DefectKind};
use serde_json::{Value, json};

use super::run::Run;
use super::selection::{self, Lines, line_link, span_of};
use super::{access, cost_table, failure, flames, heat_map, link_button};
use crate::host;
use crate::panes::{Content, Handle, search};

/// What the parts of the pane share.
#[derive(Clone, Copy)]
pub(super) struct ProfilePane {
    pub pane: Handle,
    /// An index of [`MEASURES`].
    pub measure: Memo<usize>,
    pub selected: Memo<Lines>,
    hovered: Memo<Lines>,
    /// The selected instruction, by its place in the report.
    pub instruction: Memo<Option<usize>>,
}

pub(in crate::panes) fn content(pane: Handle) -> Content {
    let app = pane.app;
    let task = pane.watch(|pane| Measuring::Profile { is_thorough: pane.profiling.is_thorough });
    let run = Run::start(pane, task.into());
    let report = Memo::new(move |_| match run.result.get() {
        Some(Measured::Profile(Ok(report))) => Some(report),
        _ => None,
    });
    let selected = Memo::new(move |_| Lines::of(app, app.selected));
    let address = pane.watch(|pane| pane.profiling.instruction);
    let instruction = Memo::new(move |_| {
        let address = address.get()?;
        let report = report.get()?;
        let index = report.instructions.iter().position(|row| row.address == Some(address))?;
        // It counts until another line is selected.
        let line = span_of(&report.instructions[index].place);
        let selected = selected.get();
        (line.is_none() || selected.is_empty() || selected.hold(line)).then_some(index)
    });
    let this = ProfilePane {
        pane,
        measure: pane.watch(|pane| pane.profiling.measure as usize),
        selected,
        hovered: Memo::new(move |_| Lines::of(app, app.hovered)),
        instruction,
    };
    selection::follow_listings(pane, run.is_current);

    Effect::new(move || {
        let report = report.get().filter(|_| run.is_current.get());
        let notes = report.map(|report| editor_notes(&report, this.measure.get()));
        host::show_heat(pane.key, &Value::Array(notes.unwrap_or_default()).to_string());
    });
    on_cleanup(move || host::show_heat(pane.key, "[]"));

    let figures = move || match run.result.get()? {
        Measured::Profile(Ok(report)) => Some(this.report(report)),
        Measured::Profile(Err(why)) => Some(failure(format!("It could not be run: {why}."))),
        _ => None,
    };
    let body =
        view! { <div class="measuring">{run.status()}{run.figures(figures.into_any())}</div> };
    search::with_tools(pane, pane.family_picker(), body.into_any())
}

impl ProfilePane {
    /// The class of something that stands for this line.
    pub fn emphasis(self, line: Option<Span>) -> &'static str {
        if self.selected.read().hold(line) {
            "selected"
        } else if self.hovered.read().hold(line) {
            "related"
        } else {
            ""
        }
    }

    fn report(self, report: Shared<ProfileReport>) -> AnyView {
        let breakdown = self.pane.watch(|pane| pane.profiling.breakdown);
        let is_table =
            move || matches!(breakdown.get(), Breakdown::Lines | Breakdown::Instructions);
        let ended_early = report.error.as_ref().map(|why| {
            failure(format!("The run ended early: {why}. This is what ran until then."))
        });
        let heading =
            (ended_early, self.totals(&report), self.model(&report), self.findings(&report));
        let tabs = self.tabs(&report, breakdown);
        let ranking = move || {
            is_table().then(|| {
                self.pane.checkbox(
                    "Hottest first",
                    |pane| pane.profiling.is_ranked,
                    |pane, is_on| pane.profiling.is_ranked = is_on,
                )
            })
        };
        let for_access = report.clone();
        let access = move || is_table().then(|| access::selected(self, for_access.clone()));
        let broken_down = move || match breakdown.get() {
            Breakdown::Lines => cost_table::table(self, report.clone(), true),
            Breakdown::Instructions => cost_table::table(self, report.clone(), false),
            Breakdown::Functions => flames::graph(self, report.clone()),
            Breakdown::Map => heat_map::map(report.map.clone()),
        };
        view! {
            <div class="scroll-area" tabindex="0" role="group" aria-label="Profile">
                {heading}
                <div class="breakdowns" role="group" aria-label="Cost by">{tabs}{ranking}</div>
                {broken_down}
            </div>
            {access}
        }
        .into_any()
    }

    fn totals(self, report: &ProfileReport) -> AnyView {
        let total = |info: &MeasureInfo| {
            let measure: Measure = info.measure;
            let figure = &report.totals[measure as usize];
            view! {
                <button
                    type="button"
                    title=format!("{}: {}", info.about, figure.text)
                    aria-pressed=move || (self.measure.get() == measure as usize).to_string()
                    on:click=move |_| self.pane.change(|pane| pane.profiling.measure = measure)
                >
                    <span>{info.title}</span>" "<b>{figure.short.clone()}</b>" "
                    <small>{if info.is_estimate() { "estimated" } else { "counted" }}</small>
                </button>
            }
        };
        let totals = MEASURES.iter().map(total).collect_view();
        view! { <div class="totals" role="group" aria-label="What is shown as heat">{totals}</div> }
            .into_any()
    }

    /// What the figures were measured on, and the model behind the cycles.
    fn model(self, report: &ProfileReport) -> AnyView {
        let extent = report.map.as_ref().map(|map| format!(" of {}", map.extent()));
        let open_preview = move || self.pane.app.show_pane(PaneKind::Preview, |_| ());
        let term = |(name, rule)| view! { <dt>{name}</dt><dd>{rule}</dd> };
        view! {
            <div class="model">
                <small>
                    {format!("One emulated run{}, on ", extent.unwrap_or_default())}
                    {link_button("the preview's inputs".to_owned(), Box::new(open_preview))}
                </small>
                <details>
                    <summary>"How cycles are estimated"</summary>
                    <p>
                        "The emulator counts what the machine code does. Cycles are not timed: \
                         they are those counts at fixed prices, good for comparing lines and \
                         variants, and no forecast of a frame's time."
                    </p>
                    <dl>{report.terms.iter().cloned().map(term).collect_view()}</dl>
                </details>
            </div>
        }
        .into_any()
    }

    fn findings(self, report: &ProfileReport) -> AnyView {
        let item = |Defect { kind, message, places }: &Defect| {
            let name = match kind {
                DefectKind::Race => "Race",
                DefectKind::OutOfRange => "Out of range",
                DefectKind::FirstNan => "First NaN",
            };
            let links = places.iter().map(|place| line_link(self.pane.app, place)).collect_view();
            view! { <li class="error"><b>{name}</b>" "{links}{message.clone()}</li> }
        };
        let search_all = report.is_search_partial.then(|| {
            let ask = move || self.pane.change(|pane| pane.profiling.is_thorough = true);
            link_button("Search all of it".to_owned(), Box::new(ask))
        });
        let is_thorough = self.pane.config.read_untracked().profiling.is_thorough;
        let search_less = is_thorough.then(|| {
            let ask = move || self.pane.change(|pane| pane.profiling.is_thorough = false);
            link_button("Search only a sample, which is quicker".to_owned(), Box::new(ask))
        });
        view! {
            <div class="defects">
                <ul class="diagnostics" aria-label="Findings" hidden=report.findings.is_empty()>
                    {report.findings.iter().map(item).collect_view()}
                </ul>
                <small>{report.search.clone()}" "{search_less.or(search_all)}</small>
            </div>
        }
        .into_any()
    }

    fn tabs(self, report: &ProfileReport, shown: Memo<Breakdown>) -> AnyView {
        let is_of_workgroups = report.map.as_ref().is_some_and(|map| map.is_of_workgroups);
        let tabs = [
            (Breakdown::Lines, "Lines"),
            (Breakdown::Instructions, "Instructions"),
            (Breakdown::Functions, "Functions"),
            (Breakdown::Map, if is_of_workgroups { "Workgroups" } else { "Pixels" }),
        ];
        let tab = |(breakdown, title): (Breakdown, &'static str)| {
            let is_shown = move || (shown.get() == breakdown).to_string();
            let show = move |_| self.pane.change(|pane| pane.profiling.breakdown = breakdown);
            view! { <button type="button" aria-pressed=is_shown on:click=show>{title}</button> }
        };
        tabs.into_iter().map(tab).collect_view().into_any()
    }
}

/// Each is a `LineNote` of web/glue/editor-heat.ts.
fn editor_notes(report: &ProfileReport, measure: usize) -> Vec<Value> {
    let mut notes = Vec::new();
    for finding in &report.findings {
        for place in &finding.places {
            notes.push(
                json!({ "file": place.span.file, "line": place.line, "title": finding.message }),
            );
        }
    }
    for row in &report.lines {
        let Some(place) = &row.place else { continue };
        let all = MEASURES.iter().zip(&row.figures);
        let title: String =
            all.map(|(info, it)| format!("{}: {}\n", info.heading, it.text)).collect();
        let figure = &row.figures[measure];
        notes.push(json!({
            "file": place.span.file,
            "line": place.line,
            "title": title,
            "figure": [figure.short, figure.heat],
        }));
    }
    notes
}
