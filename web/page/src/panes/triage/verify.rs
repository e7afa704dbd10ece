//! Verify: runs the shader after every pass, and names the first whose results go wrong.

use core_source::Diagnostic;
use leptos::prelude::*;
use link::{Baseline, PaneKind, Presentation};
use model::Shared;
use model::protocol::{Reply, RunJob};
use run_data::{Bisection, Difference, Finding, Inputs, Picture, RunRequest, Verdict};
use strum::VariantArray;

use super::{on_change, request, start_or_stop};
use crate::edit::Edit;
use crate::export;
use crate::panes::Handle;
use crate::panes::preview::{canvas, table};
use crate::widgets::{button, diagnostic_list};
use crate::worker::Worker;

/// The controls, and the verdict.
pub fn verify(pane: Handle, subject: Memo<RunRequest>) -> (AnyView, AnyView) {
    let app = pane.app;
    let outcome = RwSignal::new(None::<Result<Shared<Bisection>, Diagnostic>>);
    let inputs = RwSignal::new(Inputs::default());
    let start = move |worker: Worker| {
        inputs.set(app.inputs.get());
        outcome.set(None);
        worker.run(RunJob::Verify(RunRequest { inputs: inputs.get(), ..subject.get() }));
    };
    let worker = Worker::runner(app, move |reply| match reply {
        Reply::Verified(bisection) => {
            app.verdict.set(Some((bisection.verdict.clone(), inputs.get_untracked())));
            if let Some(finding) = bisection.verdict.finding() {
                show_pass(pane, finding);
            }
            outcome.set(Some(Ok(bisection)));
        }
        Reply::Refused(why) => outcome.set(Some(Err(why))),
        _ => {}
    });
    on_change(app, subject, worker, move || {
        outcome.set(None);
        app.verdict.set(None);
    });
    on_cleanup(move || {
        app.verdict.try_set(None);
    });
    let verdict = move || match outcome.get()? {
        Ok(bisection) => Some(verdict(pane, &bisection)),
        Err(why) => diagnostic_list(app, app.latest, vec![why]),
    };
    let about =
        move || format!("Compares the results of every pass, and of {}.", subject.read().target);
    let controls = view! {
        <div class="line">
            {start_or_stop(worker, "Verify", move || start(worker))}
            <small>{about}</small>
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
    let verdict = view! {
        <div role="status" class="verdict">
            {move || worker.busy.get().then_some("Running…")}{verdict}{caveat}
        </div>
    };
    (controls.into_any(), verdict.into_any())
}

/// White where two pictures differ by more than rounding.
fn mask(expected: &Picture, found: &Picture) -> Option<Picture> {
    const WHITE: [u8; 4] = [255; 4];
    const BLACK: [u8; 4] = [0, 0, 0, 255];
    if expected.rgba.len() != found.rgba.len() {
        return None;
    }
    let mut rgba = Vec::new();
    for (expected, found) in expected.rgba.chunks(4).zip(found.rgba.chunks(4)) {
        let differs = expected.iter().zip(found).any(|(a, b)| a.abs_diff(*b) > 1);
        rgba.extend(if differs { WHITE } else { BLACK });
    }
    Some(Picture { rgba, ..*expected })
}

/// Opens the diff of the pass that went wrong.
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
        // Unlike the user's own requests, a verdict must not take the screen from the pane that
        // gives it.
        if !view.has(kind) {
            model::layout::add_pane(view, kind);
        }
        if let Some(listing) = view.panes_mut().find(|listing| listing.kind == kind) {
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
    let row = |Difference { place, expected, found, .. }| {
        view! { <tr><td>{place}</td><td>{expected}</td><td>{found}</td></tr> }
    };
    let differences = (!finding.differences.is_empty()).then(|| {
        let rows = finding.differences.into_iter().map(row).collect_view().into_any();
        table(Signal::stored("What differs".to_owned()), &["Where", "Expected", "Found"], rows)
    });

    let both = finding.expected.as_ref().zip(finding.found.as_ref());
    let mask = both.and_then(|(expected, found)| mask(expected, found));
    let figure = |label, picture: Option<Picture>| {
        let canvas = canvas(Signal::stored(Some(picture?)), label, |_| ());
        Some(view! { <figure>{canvas}<figcaption>{label}</figcaption></figure> })
    };
    view! {
        <p class="removed">
            "First bad pass: "<b><code>{finding.pass.to_string()}</code></b>". "{finding.message}
        </p>
        {notes}
        <div class="line">
            {figure("Expected", finding.expected)}
            {figure("Found", finding.found)}
            {figure("Differs", mask)}
        </div>
        {differences}
        {button("Save a bug report", move || export::bug_report(pane.app))}
    }
    .into_any()
}
