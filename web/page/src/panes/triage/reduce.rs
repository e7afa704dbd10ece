//! Reduce: shrinks the source for as long as it keeps a fault, an error or some text of its output.

use core_session::IrKind;
use core_source::Diagnostic;
use leptos::prelude::*;
use model::Shared;
use model::protocol::{Reply, RunJob};
use run_data::{Predicate, Reduction, RunRequest};

use super::{on_change, start_or_stop};
use crate::panes::Handle;
use crate::persistence;
use crate::widgets::{button, diagnostic_list, picker, text_field};
use crate::worker::Worker;

/// The controls, and the progress.
pub fn reduce(pane: Handle, subject: Memo<RunRequest>) -> (AnyView, AnyView) {
    let app = pane.app;
    let outcome = RwSignal::new(None::<Result<Shared<Reduction>, Diagnostic>>);
    let worker = Worker::runner(app, move |reply| match reply {
        Reply::Reduced(reduction) => outcome.set(Some(Ok(reduction))),
        Reply::Refused(why) => outcome.set(Some(Err(why))),
        _ => {}
    });
    on_change(app, subject, worker, move || outcome.set(None));
    // The picker's predicates have no text. They get that of the field when the job starts.
    let kept = RwSignal::new(Predicate::Mismatch);
    let text = RwSignal::new(String::new());
    let choices = || {
        let mut choices = vec![
            (Predicate::Mismatch, "keep the first bad pass".to_owned()),
            (Predicate::Error(String::new()), "keep a compiler error".to_owned()),
        ];
        for kind in [IrKind::Nir, IrKind::Aco, IrKind::Clauses, IrKind::Isa] {
            let label = format!("keep text in the {kind} output");
            choices.push((Predicate::Pattern(kind, String::new()), label));
        }
        choices
    };
    let start = move || {
        let predicate = match kept.get() {
            Predicate::Error(_) => Predicate::Error(text.get()),
            Predicate::Pattern(kind, _) => Predicate::Pattern(kind, text.get()),
            other => other,
        };
        outcome.set(None);
        let request = RunRequest { inputs: app.inputs.get(), ..subject.get() };
        worker.run(RunJob::Reduce(request, predicate));
    };
    let needs_text = Memo::new(move |_| kept.get() != Predicate::Mismatch);
    let progress = move || match outcome.get()? {
        Ok(reduction) => Some(reduced(pane, reduction)),
        Err(why) => diagnostic_list(app, app.latest, vec![why]),
    };
    let field = move || text_field("Text to keep", text.into(), move |typed| text.set(typed));
    let controls = view! {
        <div class="line">
            {start_or_stop(worker, "Reduce", start)}
            {picker("What to keep", choices, move || kept.get(), move |choice| kept.set(choice))}
            {move || needs_text.get().then(field)}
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
        let name = format!("{}, reduced", pane.app.save_status.get().name);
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
