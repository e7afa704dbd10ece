//! The triage pane: finds the first pass that goes wrong, and shrinks the source while it still does.

use core_session::IrKind;
use core_source::Diagnostic;
use leptos::prelude::*;
use link::{Baseline, PaneKind, Presentation};
use model::Shared;
use model::protocol::{Reply, RunJob};
use run_data::{
    Bisection, Difference, Finding, Inputs, Picture, Predicate, Reduction, RunRequest, Verdict,
};
use strum::VariantArray;

use super::preview::{canvas, table};
use super::{Content, Handle, search};
use crate::edit::Edit;
use crate::lane::Lane;
use crate::state::App;
use crate::widgets::{button, diagnostic_list, picker, text_field};
use crate::{export, persistence};

pub(super) fn content(pane: Handle) -> Content {
    let subject = Memo::new(move |_| request(pane));
    let ((verify_controls, verdict), (reduce_controls, reduction)) =
        (verify(pane, subject), reduce(pane, subject));
    let body = view! { <div class="sheet triage" tabindex="0" role="group" aria-label="Triage">{verify_controls}{reduce_controls}{reduction}{verdict}</div> };
    search::with_tools(pane, pane.family_picker(), body.into_any())
}

/// The text as it stands, even if it does not compile: the error may be the thing to chase.
///
/// It has no inputs. A job takes those as it starts, so that playing the preview does not disturb it.
fn request(pane: Handle) -> RunRequest {
    let link::Variant { sources, chips, options } = pane.app.variant.get();
    RunRequest {
        sources,
        options,
        target: chips.of(pane.config.read().family),
        ..RunRequest::default()
    }
}

/// Starts a job, or stops it while it runs.
fn start_or_stop(lane: Lane, label: &'static str, start: impl Fn() + 'static) -> AnyView {
    let press = move |_| if lane.busy.get() { lane.stop() } else { start() };
    view! { <button type="button" class="primary" on:click=press>{move || if lane.busy.get() { "Stop" } else { label }}</button> }.into_any()
}

/// Calls `forget` whenever the code changes, since what was found in other code would mislead.
fn on_change(app: App, subject: Memo<RunRequest>, lane: Lane, forget: impl Fn() + 'static) {
    Effect::watch(
        move || subject.get(),
        move |_, _, _| {
            if lane.busy.get_untracked() {
                lane.stop();
                app.flash("Triage was stopped, since the code changed");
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
    let inputs = RwSignal::new(Inputs::default());
    let start = move |lane: Lane| {
        inputs.set(app.inputs.get());
        outcome.set(None);
        lane.run(RunJob::Verify(RunRequest { inputs: inputs.get(), ..subject.get() }));
    };
    let lane = Lane::runner(app, move |reply| match reply {
        Reply::Verified(bisection) => {
            app.verdict.set(Some((bisection.verdict.clone(), inputs.get_untracked())));
            bisection.verdict.finding().inspect(|finding| show_pass(pane, finding));
            outcome.set(Some(Ok(bisection)));
        }
        Reply::Refused(why) => outcome.set(Some(Err(why))),
        _ => {}
    });
    on_change(app, subject, lane, move || {
        outcome.set(None);
        app.verdict.set(None);
    });
    on_cleanup(move || _ = app.verdict.try_set(None));
    let verdict = move || match outcome.get()? {
        Ok(bisection) => Some(verdict(pane, &bisection)),
        Err(why) => diagnostic_list(app, app.latest, vec![why]),
    };
    let controls = view! {
        <div class="line">
            {start_or_stop(lane, "Verify", move || start(lane))}
            <small>{move || format!("Compares the results of every pass, and of {}.", subject.read().target)}</small>
        </div>
    };
    let has_other_inputs =
        Memo::new(move |_| outcome.read().is_some() && inputs.get() != app.inputs.get());
    let caveat = move || {
        let text = format!(
            "This was on the preview's inputs as they were at {} s. They have changed since.",
            inputs.read().time
        );
        has_other_inputs.get().then(|| view! { <small>{text}</small> })
    };
    let verdict = view! { <div role="status" class="verdict">{move || lane.busy.get().then_some("Running…")}{verdict}{caveat}</div> };
    (controls.into_any(), verdict.into_any())
}

/// White where two pictures differ by more than rounding.
fn mask(expected: &Picture, found: &Picture) -> Picture {
    let pixels = expected.rgba.chunks(4).zip(found.rgba.chunks(4));
    let shade = |(expected, found): (&[u8], &[u8])| {
        if expected.iter().zip(found).any(|(a, b)| a.abs_diff(*b) > 1) {
            [255; 4]
        } else {
            [0, 0, 0, 255]
        }
    };
    Picture { rgba: pixels.flat_map(shade).collect(), ..*expected }
}

fn show_pass(pane: Handle, finding: &Finding) {
    let Some(&kind) = PaneKind::VARIANTS.iter().find(|kind| kind.ir() == Some(finding.kind)) else {
        return;
    };
    let family = pane.config.read_untracked().family;
    pane.app.clear_selection();
    // The command line compiles a link for its main chip, and a bug report names that one.
    pane.app.chips.edit(|chips| chips.main = family);
    pane.app.view.edit(|view| {
        view.stage = finding.stage.or(view.stage);
        view.extra = None;
        // Unlike the user's own requests, a verdict must not take the screen from the pane that gives it.
        if !view.has(kind) {
            model::script::add_pane(view, kind);
        }
        for listing in view.panes_mut().filter(|listing| listing.kind == kind).take(1) {
            listing.family = family;
            listing.pass = Some(finding.pass.clone());
            listing.presentation = Presentation::Diff;
            listing.baseline = Baseline::PreviousPass;
        }
    });
}

fn verdict(pane: Handle, bisection: &Bisection) -> AnyView {
    let notes =
        bisection.notes.iter().map(|note| view! { <small>{note.clone()}</small> }).collect_view();
    let target = untrack(|| request(pane)).target;
    let finding = match bisection.verdict.clone() {
        Verdict::NoFault => {
            let text = format!("No fault found on {target} in {} runs.", bisection.runs);
            return view! { <p class="added">{text}</p>{notes} }.into_any();
        }
        Verdict::CannotTell(reason) => {
            return view! { <p>{format!("Cannot tell on {target}: {reason}.")}</p>{notes} }
                .into_any();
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
    on_change(app, subject, lane, move || outcome.set(None));
    let (kept, text) = (RwSignal::new(Predicate::Mismatch), RwSignal::new(String::new()));
    let choices = || {
        let patterns = [IrKind::Nir, IrKind::Aco, IrKind::Clauses, IrKind::Isa].map(|kind| {
            (Predicate::Pattern(kind, String::new()), format!("keep text in the {kind} output"))
        });
        let plain = [
            (Predicate::Mismatch, "keep the first bad pass"),
            (Predicate::Error(String::new()), "keep a compiler error"),
        ];
        plain
            .into_iter()
            .map(|(predicate, label)| (predicate, label.to_owned()))
            .chain(patterns)
            .collect()
    };
    let start = move || {
        let predicate = match kept.get() {
            Predicate::Error(_) => Predicate::Error(text.get()),
            Predicate::Pattern(kind, _) => Predicate::Pattern(kind, text.get()),
            other => other,
        };
        outcome.set(None);
        lane.run(RunJob::Reduce(
            RunRequest { inputs: app.inputs.get(), ..subject.get() },
            predicate,
        ));
    };
    let needs_text = Memo::new(move |_| kept.get() != Predicate::Mismatch);
    let progress = move || match outcome.get()? {
        Ok(reduction) => Some(reduced(pane, reduction)),
        Err(why) => diagnostic_list(app, app.latest, vec![why]),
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
    let text: Vec<_> = reduction
        .sources
        .iter()
        .map(|source| view! { <pre>{source.content.text().to_owned()}</pre> })
        .collect();
    let open = move || {
        let name = format!("{}, reduced", pane.app.standing.get().name);
        pane.app.clear_selection();
        let workspace =
            link::Workspace { sources: reduction.sources.clone(), ..pane.app.workspace() };
        persistence::visit(pane.app, &name, persistence::Origin::Own, workspace);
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
