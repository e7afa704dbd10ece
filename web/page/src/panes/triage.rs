//! The triage pane: finds the first pass that goes wrong, and shrinks the source while it still does.

use base::run::{Bisection, Difference, Finding, Picture, Predicate, Reduction, RunRequest, Verdict};
use base::{Diagnostic, IrKind};
use leptos::prelude::*;
use link::{Baseline, PaneKind, Presentation};
use model::Shared;
use model::protocol::{Reply, RunJob};
use strum::VariantArray;

use super::preview::{canvas, table};
use super::{Content, Handle, search};
use crate::lane::Lane;
use crate::widgets::{button, diagnostic_list, picker, text_field};
use crate::{export, persistence};

pub(super) fn content(pane: Handle) -> Content {
    let subject = Memo::new(move |_| request(pane));
    let ((verify_controls, verdict), (reduce_controls, reduction)) = (verify(pane, subject), reduce(pane, subject));
    let body = view! { <div class="sheet triage" tabindex="0" role="group" aria-label="Triage">{verify_controls}{reduce_controls}{reduction}{verdict}</div> };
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

/// Calls `forget` whenever the code changes, since what was found in other code would mislead.
fn on_change(subject: Memo<RunRequest>, lane: Lane, forget: impl Fn() + 'static) {
    Effect::watch(
        move || subject.get(),
        move |_, _, _| {
            if lane.busy.get_untracked() {
                lane.stop();
            }
            forget();
        },
        false,
    );
}

/// The controls, and the verdict.
fn verify(pane: Handle, subject: Memo<RunRequest>) -> (AnyView, AnyView) {
    let app = pane.app;
    let outcome = RwSignal::new(None::<Result<Shared<Bisection>, Diagnostic>>);
    let lane = Lane::runner(app, move |reply| match reply {
        Reply::Verified(bisection) => {
            app.verdict.set(Some(bisection.verdict.clone()));
            bisection.verdict.finding().inspect(|finding| show_pass(pane, finding));
            outcome.set(Some(Ok(bisection)));
        }
        Reply::Refused(why) => outcome.set(Some(Err(why))),
        _ => {}
    });
    on_change(subject, lane, move || {
        outcome.set(None);
        app.verdict.set(None);
    });
    on_cleanup(move || _ = app.verdict.try_set(None));
    let verdict = move || match outcome.get()? {
        Ok(bisection) => Some(verdict(pane, &bisection)),
        Err(why) => diagnostic_list(app, vec![why]),
    };
    let controls = view! {
        <div class="line">
            {start_or_stop(lane, "Verify", move || lane.run(RunJob::Verify(subject.get())))}
            <small>{move || format!("Compares the results of every pass, and of {}.", subject.read().target)}</small>
        </div>
    };
    let verdict =
        view! { <div role="status" class="verdict">{move || lane.busy.get().then_some("Running…")}{verdict}</div> };
    (controls.into_any(), verdict.into_any())
}

/// White where two pictures differ by more than rounding.
fn mask(expected: &Picture, found: &Picture) -> Picture {
    let pixels = expected.rgba.chunks(4).zip(found.rgba.chunks(4));
    let shade = |(expected, found): (&[u8], &[u8])| {
        if expected.iter().zip(found).any(|(a, b)| a.abs_diff(*b) > 1) { [255; 4] } else { [0, 0, 0, 255] }
    };
    Picture { rgba: pixels.flat_map(shade).collect(), ..*expected }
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
    let target = untrack(|| request(pane)).target;
    let finding = match bisection.verdict.clone() {
        Verdict::NoFault => {
            let text = format!("No fault found on {target} in {} runs.", bisection.runs);
            return view! { <p class="added">{text}</p>{notes} }.into_any();
        }
        Verdict::CannotTell(reason) => {
            return view! { <p>{format!("Cannot tell on {target}: {reason}.")}</p>{notes} }.into_any();
        }
        Verdict::Fault(finding) => *finding,
    };
    let row = |Difference { place, expected, found, .. }| view! { <tr><td>{place}</td><td>{expected}</td><td>{found}</td></tr> };
    let differences = (!finding.differences.is_empty()).then(|| {
        table(
            "What differs".into(),
            &["Where", "Expected", "Found"],
            finding.differences.into_iter().map(row).collect_view().into_any(),
        )
    });
    let both = finding.expected.as_ref().zip(finding.found.as_ref());
    let mask = both
        .filter(|(expected, found)| expected.rgba.len() == found.rgba.len())
        .map(|(expected, found)| mask(expected, found));
    let pictures = [("Expected", finding.expected), ("Found", finding.found), ("Differs", mask)]
        .into_iter()
        .filter(|(_, picture)| picture.is_some());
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

/// The controls, and the progress.
fn reduce(pane: Handle, subject: Memo<RunRequest>) -> (AnyView, AnyView) {
    let app = pane.app;
    let outcome = RwSignal::new(None::<Result<Shared<Reduction>, Diagnostic>>);
    let lane = Lane::runner(app, move |reply| match reply {
        Reply::Reduced(reduction) => outcome.set(Some(Ok(reduction))),
        Reply::Refused(why) => outcome.set(Some(Err(why))),
        _ => {}
    });
    on_change(subject, lane, move || outcome.set(None));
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
        lane.run(RunJob::Reduce(subject.get(), predicate));
    };
    let needs_text = Memo::new(move |_| kept.get() != Predicate::Mismatch);
    let progress = move || match outcome.get()? {
        Ok(reduction) => Some(reduced(pane, reduction)),
        Err(why) => diagnostic_list(app, vec![why]),
    };
    let controls = view! {
        <div class="line">
            {start_or_stop(lane, "Reduce", start)}
            {picker("What to keep", choices, move || kept.get(), move |predicate| kept.set(predicate))}
            {move || needs_text.get().then(|| text_field("Text to keep", text.into(), move |typed| text.set(typed)))}
        </div>
    };
    (controls.into_any(), view! { <div class="reduction">{progress}</div> }.into_any())
}

fn reduced(pane: Handle, reduction: Shared<Reduction>) -> AnyView {
    let Reduction { original_lines, lines, attempts, done, .. } = *reduction;
    let text: Vec<_> =
        reduction.sources.iter().map(|source| view! { <pre>{source.content.text().to_owned()}</pre> }).collect();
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
