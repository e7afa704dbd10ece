//! The rules pane: the user's own algebraic rules with the verdict on each, and the built-in ones
//! with a switch for each.

use leptos::prelude::*;
use link::{Baseline, PaneKind, Presentation};
use model::Shared;
use model::protocol::{Reply, WorkbenchJob};
use model::rules::{BuiltInRow, OwnRow, RulesJob, RulesReply, Survey, Uses};

use super::measuring::{line_link, link_button};
use super::{Content, Handle};
use crate::edit::Edit;
use crate::widgets::{checkbox, text_field};
use crate::worker::Worker;

const EXAMPLES: &str = "One rule on each line, such as\n\
    fmul(a, 2.0) => fadd(a, a)\n\
    cancel: finite fmul(a, frcp(a)) => 1.0";

const NOTATION: &str = "a is any value and #a any constant. a@32 has that size, and a:pow2 meets \
    that condition. Before a rule, inexact lets it round differently, signless also lose the sign \
    of a zero, and finite also ignore infinities and NaN; late runs it once, after the others.";

pub(super) fn content(pane: Handle) -> Content {
    let app = pane.app;
    let survey = RwSignal::new(Shared::<Survey>::default());
    let worker = Worker::runner(app, move |reply| {
        if let Reply::Rules(RulesReply::Surveyed(newest)) = reply {
            survey.set(newest);
        }
    });
    let family = pane.watch(|pane| pane.family);
    Effect::new(move || {
        worker.run(
            WorkbenchJob::Rules(RulesJob::Survey(Box::new(app.variant.get()), family.get())).into(),
        );
    });

    let own_rows = move || {
        let survey = survey.get();
        let rows = survey.own.iter().map(|row| own_row(pane, row.clone()));
        let note = |text: &String| view! { <li class="note">{text.clone()}</li> }.into_any();
        rows.chain(survey.notes.iter().map(note)).collect::<Vec<_>>()
    };
    let body = view! {
        <div
            class="scroll-area rules"
            tabindex="0"
            role="group"
            aria-label="Rules"
            aria-busy=move || worker.busy.get().to_string()
        >
            <h3>"Your rules"</h3>
            {editor(pane, survey)}
            <ul class="own">{own_rows}</ul>
            <small>{NOTATION}</small>
            <h3>"Built-in rules"</h3>
            {built_in(pane, survey)}
        </div>
    };
    Content { controls: pane.family_picker(), tools: ().into_any(), body: body.into_any() }
}

/// A text area cannot underline. So it lies over a copy of its text that does, and that also gives
/// it its height.
fn editor(pane: Handle, survey: RwSignal<Shared<Survey>>) -> AnyView {
    let options = pane.app.options;
    let text = Memo::new(move |_| options.read().rules.clone());
    let marked = move || {
        let text = text.get();
        let survey = survey.get();
        let mut pieces = Vec::new();
        let mut done = 0;
        let marks = survey.own.iter().filter_map(|row| row.mark.clone());
        for mark in marks.filter(|_| survey.text == text) {
            let Some((plain, marked)) = text.get(done..mark.start).zip(text.get(mark.clone()))
            else {
                continue;
            };
            pieces.push(view! { {plain.to_owned()}<mark>{marked.to_owned()}</mark> }.into_any());
            done = mark.end;
        }
        // An empty last line would have no height.
        pieces.push(format!("{} ", &text[done..]).into_any());
        pieces
    };
    view! {
        <div class="rule-editor">
            <pre aria-hidden="true">{marked}</pre>
            <textarea
                aria-label="Your rules"
                placeholder=EXAMPLES
                spellcheck="false"
                autocapitalize="off"
                prop:value=text
                on:input=move |event| options.edit(|it| it.rules = event_target_value(&event))
            />
        </div>
    }
    .into_any()
}

fn own_row(pane: Handle, row: OwnRow) -> AnyView {
    let OwnRow { title, class, verdict, message, help, uses, .. } = row;
    view! {
        <li class=class>
            <code>{title}</code>" "<b>{verdict}</b>": "{message}"."
            {help.map(|help| view! { <div class="help">{help}</div> })}
            {where_used(pane, uses)}
        </li>
    }
    .into_any()
}

fn built_in(pane: Handle, survey: RwSignal<Shared<Survey>>) -> AnyView {
    let search = pane.watch(|pane| pane.search.clone().unwrap_or_default());
    let set_search = move |text: String| {
        pane.change(|pane| pane.search = (!text.is_empty()).then_some(text));
    };
    let names = Memo::new(move |_| {
        let search = search.get().trim().to_ascii_lowercase();
        let survey = survey.get();
        let found = survey.built_in.iter();
        let found = found.filter(|row| row.name.contains(&search) || row.text.contains(&search));
        found.map(|row| row.name.clone()).collect::<Vec<_>>()
    });
    let if_empty = move || match survey.get().built_in.is_empty() {
        true => "Loading…",
        false => "No rule has that in its name or its text.",
    };
    // Rows are kept by name, so that a switch keeps the focus while the list changes around it.
    let row = move |name| built_in_row(pane, survey, name);
    view! {
        {text_field("Search rules", search.into(), set_search)}
        <ul class="built-in"><For each=move || names.get() key=String::clone children=row /></ul>
        <small hidden=move || !names.read().is_empty()>{if_empty}</small>
    }
    .into_any()
}

fn built_in_row(pane: Handle, survey: RwSignal<Shared<Survey>>, name: String) -> AnyView {
    let options = pane.app.options;
    let label = name.clone();
    let row: Memo<BuiltInRow> = Memo::new(move |_| {
        survey.get().built_in.iter().find(|row| row.name == name).cloned().unwrap_or_default()
    });
    let is_on = Memo::new(move |_| !options.read().skip_rules.contains(&row.read().name));
    let switch = move |is_on: bool| {
        let name = row.get().name;
        options.edit(|options| {
            options.skip_rules.retain(|other| *other != name);
            options.skip_rules.extend((!is_on).then_some(name));
        });
    };
    let copy = move || options.edit(|options| options.add_rule(&row.get().text));
    view! {
        <li class:off=move || !is_on.get()>
            {checkbox(label, is_on.into(), switch)}
            {link_button("copy to yours".to_owned(), Box::new(copy))}
            <code>{row.get_untracked().text}</code>
            {move || where_used(pane, row.get().uses)}
        </li>
    }
    .into_any()
}

/// How often a rule fired, with links to the source lines and to the passes' diffs.
fn where_used(pane: Handle, Uses { summary, lines, runs }: Uses) -> Option<AnyView> {
    let app = pane.app;
    let diff_link = |(label, stage, pass): (String, _, core_session::PassRef)| {
        let show = move || {
            let family = pane.config.read().family;
            app.view.edit(|view| {
                view.stage = stage;
                view.extra = None;
            });
            app.show_pane(PaneKind::Nir, |nir| {
                nir.family = family;
                nir.pass = Some(pass.clone());
                nir.presentation = Presentation::Diff;
                nir.baseline = Baseline::PreviousPass;
                nir.lines = None;
            });
        };
        (link_button(format!("diff of {label}"), Box::new(show)), " ").into_any()
    };
    (!summary.is_empty()).then(|| {
        let lines = lines.iter().map(|line| line_link(app, line));
        let links: Vec<_> = lines.chain(runs.into_iter().map(diff_link)).collect();
        view! { <div class="uses"><b>{summary}</b>" "{links}</div> }.into_any()
    })
}
