//! The triage pane: finds the first pass that goes wrong, and shrinks the source while it still does.

use base::run::{Bisection, Difference, Finding, Predicate, Reduction, RunRequest};
use base::{Diagnostic, IrKind};
use leptos::prelude::*;
use link::{Baseline, PaneKind, Presentation};
use model::Shared;
use model::protocol::{Reply, RunJob};
use model::text::text_of;
use strum::VariantArray;

use super::preview::{canvas, table};
use super::{Content, Handle, search};
use crate::lane::Lane;
use crate::widgets::{button, diagnostic_list, picker, text_field};
use crate::{export, persistence};

pub(super) fn content(pane: Handle) -> Content {
    let body = view! { <div class="sheet triage" tabindex="0" role="group" aria-label="Triage">{verify(pane)}{reduce(pane)}</div> };
    search::with_tools(pane, pane.family_picker(), body.into_any())
}

/// The text as it stands, even if it does not compile: the error may be the thing to chase.
fn request(pane: Handle) -> RunRequest {
    let (app, family) = (pane.app, pane.config.read().family);
    let link::Variant { sources, chips, options } = app.variant();
    RunRequest { sources, options, target: chips.of(family), interpret: false, inputs: app.inputs.get() }
}

/// Starts a job, or stops it while it runs.
fn start_or_stop(lane: Lane, label: &'static str, start: impl Fn() + 'static) -> AnyView {
    let press = move |_| if lane.busy.get() { lane.stop() } else { start() };
    view! { <button type="button" class="primary" on:click=press>{move || if lane.busy.get() { "Stop" } else { label }}</button> }.into_any()
}

fn verify(pane: Handle) -> AnyView {
    let app = pane.app;
    let outcome = RwSignal::new(None::<Result<Shared<Bisection>, Diagnostic>>);
    let lane = Lane::runner(app, move |reply| match reply {
        Reply::Verified(bisection) => {
            app.finding.set(bisection.finding.clone());
            bisection.finding.as_ref().inspect(|finding| show_pass(pane, finding));
            outcome.set(Some(Ok(bisection)));
        }
        Reply::Refused(why) => outcome.set(Some(Err(why))),
        _ => {}
    });
    // A verdict on other code would mislead.
    let subject = Memo::new(move |_| request(pane));
    Effect::new(move || {
        subject.track();
        lane.stop();
        outcome.set(None);
        app.finding.set(None);
    });
    let verdict = move || match outcome.get()? {
        Ok(bisection) => Some(verdict(pane, &bisection)),
        Err(why) => diagnostic_list(app, vec![why]),
    };
    view! {
        <div class="line">
            {start_or_stop(lane, "Verify", move || lane.run(RunJob::Verify(request(pane))))}
            <small>"Runs the shader after every pass and on the chip, and compares the results."</small>
        </div>
        <div role="status" class="verdict">{move || lane.busy.get().then_some("Running…")}{verdict}</div>
    }
    .into_any()
}

fn show_pass(pane: Handle, finding: &Finding) {
    let Some(&kind) = PaneKind::VARIANTS.iter().find(|kind| kind.ir() == Some(finding.kind)) else { return };
    let family = pane.config.read_untracked().family;
    pane.app.clear_selection();
    // The command line compiles a link for its main chip, and a bug report names that one.
    pane.app.chips.write().main = family;
    let mut view = pane.app.view.write();
    (view.stage, view.extra) = (finding.stage.or(view.stage), None);
    let listing = model::script::ensure_pane(&mut view, kind);
    (listing.family, listing.pass) = (family, Some(finding.pass.clone()));
    (listing.presentation, listing.baseline) = (Presentation::Diff, Baseline::PreviousPass);
}

fn verdict(pane: Handle, bisection: &Bisection) -> AnyView {
    let notes = bisection.notes.iter().map(|note| view! { <small>{note.clone()}</small> }).collect_view();
    let Some(finding) = bisection.finding.clone() else {
        return view! { <p class="added">{format!("No fault found: {} runs agree.", bisection.runs)}</p>{notes} }
            .into_any();
    };
    let row = |Difference { place, expected, found, .. }| view! { <tr><td>{place}</td><td>{expected}</td><td>{found}</td></tr> };
    let differences = (!finding.differences.is_empty()).then(|| {
        table(
            "What differs".into(),
            &["Where", "Expected", "Found"],
            finding.differences.into_iter().map(row).collect_view().into_any(),
        )
    });
    let pictures =
        [("Expected", finding.expected), ("Found", finding.found)].into_iter().filter(|(_, picture)| picture.is_some());
    let picture = |(label, picture)| view! { <figure>{canvas(Signal::stored(picture), label, |_| ())}<figcaption>{label}</figcaption></figure> };
    view! {
        <p class="removed">"First bad pass: "<b><code>{finding.pass.to_string()}</code></b>". "{finding.message}</p>
        {notes}
        <div class="line">{pictures.map(picture).collect_view()}</div>
        {differences}
        {button("Save a bug report", move || export::bug_report(pane.app))}
    }
    .into_any()
}

fn reduce(pane: Handle) -> AnyView {
    let app = pane.app;
    let outcome = RwSignal::new(None::<Result<Shared<Reduction>, Diagnostic>>);
    let lane = Lane::runner(app, move |reply| match reply {
        Reply::Reduced(reduction) => outcome.set(Some(Ok(reduction))),
        Reply::Refused(why) => outcome.set(Some(Err(why))),
        _ => {}
    });
    let (kept, text) = (RwSignal::new(Predicate::Mismatch), RwSignal::new(String::new()));
    let choices = || {
        let patterns = [IrKind::Nir, IrKind::Aco, IrKind::Clauses, IrKind::Isa]
            .map(|kind| (Predicate::Pattern(kind, String::new()), format!("keep text in the {kind} output")));
        let plain = [
            (Predicate::Mismatch, "keep the first bad pass"),
            (Predicate::Error(String::new()), "keep a compiler error"),
        ];
        plain.into_iter().map(|(predicate, label)| (predicate, label.to_owned())).chain(patterns).collect()
    };
    let start = move || {
        let predicate = match kept.get() {
            Predicate::Error(_) => Predicate::Error(text.get()),
            Predicate::Pattern(kind, _) => Predicate::Pattern(kind, text.get()),
            other => other,
        };
        outcome.set(None);
        lane.run(RunJob::Reduce(request(pane), predicate));
    };
    let needs_text = Memo::new(move |_| kept.get() != Predicate::Mismatch);
    let progress = move || match outcome.get()? {
        Ok(reduction) => Some(reduced(pane, reduction)),
        Err(why) => diagnostic_list(app, vec![why]),
    };
    view! {
        <hr />
        <div class="line">
            {start_or_stop(lane, "Reduce", start)}
            {picker("What to keep", choices, move || kept.get(), move |predicate| kept.set(predicate))}
            {move || needs_text.get().then(|| text_field("Text to keep", text.into(), move |typed| text.set(typed)))}
        </div>
        <div class="reduction">{progress}</div>
    }
    .into_any()
}

fn reduced(pane: Handle, reduction: Shared<Reduction>) -> AnyView {
    let Reduction { original_lines, lines, attempts, done, .. } = *reduction;
    let text: Vec<_> =
        reduction.sources.iter().map(|source| view! { <pre>{text_of(source).to_owned()}</pre> }).collect();
    let open = move || {
        persistence::visit(pane.app, link::Workspace { sources: reduction.sources.clone(), ..pane.app.workspace() })
    };
    view! {
        <div class="line">
            <b>{format!("{original_lines} → {lines} lines")}</b>
            <small>{format!("{attempts} attempts{}", if done { ", done" } else { "" })}</small>
            {button("Open in the editor", open)}
        </div>
        {text}
    }
    .into_any()
}
