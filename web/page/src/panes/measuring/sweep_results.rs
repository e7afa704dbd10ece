//! The rows of a sweep, as a plot of one column and as a table from which a row can be applied.

use core_pipeline::{Options, Target};
use leptos::prelude::*;
use link::Measure;
use model::Shared;
use model::measured::{SweepCell, SweepColumn, SweepLine, SweepReport, SweepTable};

use super::run::Run;
use super::{length, small};
use crate::edit::Edit;
use crate::panes::Handle;
use crate::state::App;
use crate::widgets::{button, picker};
use crate::{host, storage};

const EXPLANATION: &str = "Cycles are estimated, and the rest is counted. The error is the largest \
                           difference from the results of the first row that ran.";

pub fn results(pane: Handle, run: Run, report: Shared<SweepReport>) -> Option<AnyView> {
    let table = report.table.clone()?;
    let setting = |axis: &String| view! { <th class="setting">{axis.clone()}</th> };
    let heading = |SweepColumn { heading, about, .. }: &SweepColumn| {
        view! { <th title=about.clone()>{heading.clone()}</th> }
    };
    let rows = table.lines.iter().map(|line| row(pane, run, line, table.columns.len()));
    let download = move || host::download("sweep.csv", report.csv.as_bytes());
    let results = view! {
        {plot(pane.app, table.clone())}
        <div class="wide" tabindex="0" role="group" aria-label="The rows of the sweep">
            <table class="sweep-rows">
                <thead>
                    <tr>
                        <td />
                        {table.axes.iter().map(setting).collect_view()}
                        {table.columns.iter().map(heading).collect_view()}
                    </tr>
                </thead>
                <tbody>{rows.collect_view()}</tbody>
            </table>
        </div>
        <div class="line">{button("Download CSV", download)}{small(EXPLANATION)}</div>
    };
    Some(results.into_any())
}

fn row(pane: Handle, run: Run, line: &SweepLine, columns: usize) -> AnyView {
    let apply_button = line.variant.clone().map(|(options, target)| {
        let name = line.name.clone();
        let label = format!("Apply {name}");
        let press = move |_| {
            apply(pane, &name, options.clone(), target);
            // Only what the sweep sets for itself has changed.
            run.outlast_change();
        };
        view! { <button type="button" aria-label=label on:click=press>"Apply"</button> }
    });
    let setting = |value: &String| view! { <td class="setting"><code>{value.clone()}</code></td> };
    let cell = |(index, cell): (usize, &SweepCell)| {
        let place = (line.has_error && index + 1 == columns).then(|| line.note.clone());
        let class = if place.is_some() { "removed" } else { "" };
        view! { <td class=class title=place>{cell.text.clone()}</td> }
    };
    // The reason why a row did not run takes the place of the values that it lacks.
    let lacking = columns - line.cells.len();
    let reason = (lacking > 0)
        .then(|| view! { <td class="reason" colspan=lacking.to_string()>{line.note.clone()}</td> });
    view! {
        <tr>
            <td>{apply_button}</td>
            {line.settings.iter().map(setting).collect_view()}
            {line.cells.iter().enumerate().map(cell).collect_view()}
            {reason}
        </tr>
    }
    .into_any()
}

fn apply(pane: Handle, name: &str, options: Options, target: Target) {
    let app = pane.app;
    let before = app.variant.get_untracked();
    storage::checkpoint();
    app.options.set(options);
    app.chips.edit(|chips| chips.choose(target));
    pane.change(|pane| pane.family = target.family());
    app.offer_undo(format!("The workspace now has {name}."), move || {
        app.options.set(before.options.clone());
        app.chips.set(before.chips);
    });
}

/// A bar for each row, from 0.
fn plot(app: App, table: Shared<SweepTable>) -> AnyView {
    let table = StoredValue::new(table);
    let plotted = Memo::new(move |_| {
        let table = table.get_value();
        let find = |name: &str| table.columns.iter().position(|column| column.name == name);
        let chosen = app.view.read().sweep.plotted.as_deref().and_then(find);
        chosen.or(find(Measure::Cycles.into())).unwrap_or(0)
    });
    let headings = move || {
        table.get_value().columns.iter().map(|column| column.heading.clone()).enumerate().collect()
    };
    let choose = move |index: usize| {
        let name = table.get_value().columns[index].name.clone();
        app.view.edit(|view| view.sweep.plotted = Some(name));
    };
    let bars =
        move || table.get_value().lines.iter().map(|it| bar(it, plotted.get())).collect_view();
    view! {
        <div class="sweep-plot">
            <div class="line">"Plot"{picker("Plot", headings, move || plotted.get(), choose)}</div>
            <ul tabindex="0" aria-label="The plotted figure of each row">{bars}</ul>
        </div>
    }
    .into_any()
}

fn bar(line: &SweepLine, column: usize) -> AnyView {
    let cell = line.cells.get(column);
    let is_best = cell.is_some_and(|cell| cell.is_best);
    let text = cell.map_or("–", |cell| &cell.text);
    view! {
        <li class=if is_best { "best" } else { "" }>
            <code>{line.name.clone()}</code>
            <span><i style=("width", length(cell.map_or(0.0, |cell| cell.bar))) /></span>
            <span>
                {format!("{text}{}", if is_best { " best" } else { "" })}
                {line.has_error.then(|| small(" other results"))}
            </span>
        </li>
    }
    .into_any()
}
