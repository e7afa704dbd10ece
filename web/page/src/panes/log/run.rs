//! In the log pane: runs the driver's code for the shader that is shown, and gives the verdict.

use std::collections::BTreeMap;

use leptos::prelude::*;
use model::Shared;
use model::protocol::{LogAnswer, Reply, WorkbenchJob};
use run_data::{DriverRun, DriverRunRequest, DriverVerdict};

use crate::edit::Edit;
use crate::state::App;
use crate::widgets::{button, text_field};
use crate::worker::Worker;

const ABOUT: &str = "Runs it in the emulator, and compares the results with the log's SPIR-V.";

pub(super) fn view(app: App, answer: RwSignal<Shared<LogAnswer>>) -> AnyView {
    let runnable = Memo::new(move |_| {
        let answer = answer.get();
        answer.shown_shader()?.can_run.then_some(answer.step.0 as usize)
    });
    // Another shader gets a view of its own, and the old one's worker ends.
    (move || runnable.get().map(|shader| untrack(|| for_shader(app, shader)))).into_any()
}

fn for_shader(app: App, shader: usize) -> AnyView {
    let verdict = RwSignal::new(None::<Shared<DriverRun>>);
    let progress = RwSignal::new(0.0);
    // What the user has typed for each specialisation constant.
    let constants = RwSignal::new(BTreeMap::<u32, String>::new());
    let worker = Worker::runner(app, move |reply| match reply {
        Reply::RanLog { progress: share, run } => {
            progress.set(share);
            for &id in run.iter().flat_map(|run| &run.assumed_constants) {
                constants.edit(|constants| _ = constants.entry(id).or_default());
            }
            verdict.set(run);
        }
        Reply::Refused(why) => app.warn(why.message),
        _ => {}
    });
    let start = move || {
        let Some(log) = app.log.get() else { return };
        let mut spec_constants = constants.get();
        spec_constants.retain(|_, value| !value.trim().is_empty());
        verdict.set(None);
        progress.set(0.0);
        let request = DriverRunRequest { shader: Some(shader), target: None, spec_constants };
        worker.run(WorkbenchJob::RunLog(log.text.clone(), request).into());
    };

    let ids = Memo::new(move |_| constants.read().keys().copied().collect::<Vec<_>>());
    let field = move |id: u32| {
        let text = Signal::derive(move || constants.read().get(&id).cloned().unwrap_or_default());
        let input = text_field(format!("Value of constant {id}"), text, move |value| {
            constants.edit(|constants| _ = constants.insert(id, value));
        });
        view! { <small>{format!("Constant {id}")}</small>{input} }
    };
    let fields = move || ids.get().into_iter().map(field).collect_view();
    let status = move || match verdict.get() {
        Some(run) => describe(&run),
        None if worker.busy.get() => {
            view! { <progress aria-label="Running" value=progress /> }.into_any()
        }
        None => view! { <small>{ABOUT}</small> }.into_any(),
    };
    let class = move || match verdict.get().as_ref().map(|run| &run.verdict) {
        Some(DriverVerdict::CannotTell(_)) => "findings driver-run incomplete",
        Some(verdict) if verdict.is_against_the_code() => "findings driver-run broken",
        _ => "findings driver-run",
    };
    view! {
        <div class=class tabindex="0" role="group" aria-label="Mesa's code against its source">
            {button("Run Mesa's code", start)}{fields}<div role="status">{status}</div>
        </div>
    }
    .into_any()
}

fn describe(run: &DriverRun) -> AnyView {
    let values = match run.verdict.clone() {
        DriverVerdict::Disagrees { source, code, .. } => Some(view! {
            <p>"The source gives "<code>{source}</code>", and Mesa's code "<code>{code}</code>"."</p>
        }),
        _ => None,
    };
    let notes: String = run.notes.iter().map(|note| format!("Note: {note}. ")).collect();
    view! { <p><b>{run.verdict.headline()}"."</b></p>{values}<small>{notes}</small> }.into_any()
}
