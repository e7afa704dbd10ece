//! The sweep pane: its axes, and then the results of their combinations.

use leptos::prelude::*;
use link::SweepSetUp;
use model::measured::Measured;
use model::protocol::Measuring;
use web_sys::HtmlInputElement;

use super::run::Run;
use super::{failure, small, sweep_results};
use crate::edit::Edit;
use crate::panes::{Content, Handle, search};
use crate::state::App;
use crate::widgets::button;

const INTRODUCTION: &str = "Give some values for a macro, a specialisation constant, the wave size \
                            or the chip. Each combination is compiled, and run on the preview's \
                            inputs.";

pub(in crate::panes) fn content(pane: Handle) -> Content {
    let app = pane.app;
    // Plotting another column needs no new run.
    let set_up = Memo::new(move |_| SweepSetUp { plotted: None, ..app.view.read().sweep.clone() });
    let run = Run::start(pane, Signal::derive(move || Measuring::Sweep(set_up.get())));
    let report = move || match run.result.get()? {
        Measured::Sweep(report) => Some(report),
        _ => None,
    };
    let offered = Memo::new(move |_| report().map(|it| it.offers.clone()).unwrap_or_default());
    let results = move || {
        let report = report()?;
        let mistake = report.mistake.clone().map(failure);
        mistake.or_else(|| sweep_results::results(pane, run, report))
    };
    let body = view! {
        <div class="measuring">
            {run.status()}
            <div class="scroll-area" tabindex="0" role="group" aria-label="Sweep">
                <div class="axes">
                    {move || set_up.read().axes.is_empty().then(|| small(INTRODUCTION))}
                    {move || axes(app, set_up.get().axes)}
                    {move || offers(app, &set_up.get().axes, offered.get())}
                    {move || invocations(app, set_up.get().invocations)}
                </div>
                {run.figures(results.into_any())}
            </div>
        </div>
    };
    search::with_tools(pane, pane.family_picker(), body.into_any())
}

/// An index past the last adds an axis, and an axis that is emptied goes.
fn set_axis(app: App, index: usize, text: &str) {
    app.view.edit(|view| {
        let axes = &mut view.sweep.axes;
        match axes.get_mut(index) {
            Some(axis) => text.trim().clone_into(axis),
            None => axes.push(text.trim().to_owned()),
        }
        axes.retain(|axis| !axis.is_empty());
    });
}

fn axes(app: App, axes: Vec<String>) -> AnyView {
    let line = |(index, axis): (usize, String)| {
        let is_new = axis.is_empty();
        let label = if is_new { "New axis".to_owned() } else { format!("Axis {}", index + 1) };
        let commit = move |text: &str| {
            set_axis(app, index, text);
            Ok(())
        };
        let remove = (!is_new).then(|| button("Remove", move || set_axis(app, index, "")));
        let field = field(label, "Add an axis, such as TILE=8,16,32", axis, Box::new(commit));
        view! { <div class="line">{field}{remove}</div> }
    };
    axes.into_iter().chain([String::new()]).enumerate().map(line).collect_view().into_any()
}

fn offers(app: App, axes: &[String], offered: Vec<String>) -> AnyView {
    let name_of = |axis: &str| axis.split('=').next().unwrap_or_default().trim().to_owned();
    let is_unused = |offer: &String| axes.iter().all(|axis| name_of(axis) != name_of(offer));
    let add = |offer: String| {
        button(format!("+ {}", name_of(&offer)), move || set_axis(app, usize::MAX, &offer))
    };
    let buttons = offered.into_iter().filter(is_unused).map(add).collect_view();
    view! { <div class="line offers">{buttons}</div> }.into_any()
}

fn invocations(app: App, counts: Option<[u32; 3]>) -> AnyView {
    let commit = move |text: &str| {
        let counts = parse_invocations(text)?;
        app.view.edit(|view| view.sweep.invocations = counts);
        Ok(())
    };
    let text = counts.map(|[x, y, z]| format!("{x},{y},{z}")).unwrap_or_default();
    view! {
        <details open=counts.is_some()>
            <summary>"If an axis changes the size of a workgroup"</summary>
            <div class="line">
                {small("Every row runs as many workgroups as cover these invocations:")}
                {field("Invocations".to_owned(), "X,Y,Z", text, Box::new(commit))}
            </div>
        </details>
    }
    .into_any()
}

fn parse_invocations(text: &str) -> Result<Option<[u32; 3]>, &'static str> {
    const ADVICE: &str = "Give up to three whole numbers, such as 128,128.";
    let mut counts = None;
    for (axis, word) in text.split([',', ' ', 'x']).filter(|word| !word.is_empty()).enumerate() {
        let count = counts.get_or_insert([1; 3]).get_mut(axis).ok_or(ADVICE)?;
        *count = word.parse().ok().filter(|&count| count > 0).ok_or(ADVICE)?;
    }
    Ok(counts)
}

/// Takes a field's text, or says what is wrong with it.
type Commit = Box<dyn Fn(&str) -> Result<(), &'static str>>;

/// The text counts on Enter or on leaving the field, since half an axis is not worth a run.
fn field(label: String, hint: &'static str, text: String, commit: Commit) -> AnyView {
    let change = move |event| {
        let field = event_target::<HtmlInputElement>(&event);
        field.set_custom_validity(commit(&field.value()).err().unwrap_or_default());
        field.report_validity();
    };
    view! {
        <input
            type="text"
            aria-label=label
            placeholder=hint
            spellcheck="false"
            prop:value=text
            on:change=change
        />
    }
    .into_any()
}
