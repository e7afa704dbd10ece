//! Keeps the compiler's answer in step with the workspace.

use base::{Family, IrKind, Language};
use leptos::prelude::*;
use link::{Baseline, Pane, PaneKind, Presentation, Provenance, Variant};
use model::Shared;
use model::protocol::{Answer, Job, Moment, Query, Question, Reply};

use crate::lane::{Lane, Module};
use crate::state::{App, Status};

pub fn start(app: App) {
    let variant = Memo::new(move |_| app.variant());
    // Worked out as an edit happens, when `compiled` is still what came before it.
    let previous_edit = Memo::new(move |_| {
        variant.track();
        app.compiled.get_untracked()
    });
    let question = Memo::new(move |_| question(app, variant.get(), previous_edit.get()));
    let needs_runner =
        Memo::new(move |_| app.latest.get().report.inputs.iter().any(|input| input.language == Language::Wgsl));

    let lanes = [Module::Compiler, Module::Runner].map(|module| {
        let on_reply = move |reply, is_newest| {
            if let Reply::Explored(answer) = reply {
                let must_ask_again = module == Module::Compiler && {
                    answer.report.inputs.iter().any(|input| input.language == Language::Wgsl)
                };
                receive(app, answer, (is_newest && !must_ask_again).then(|| variant.get_untracked()));
            }
        };
        Lane::new(module, on_reply, move |failure| {
            app.status.set(Status::Error);
            app.report_crash(&failure);
        })
    });
    Effect::new(move || {
        let chosen = usize::from(needs_runner.get());
        if lanes[1 - chosen].busy.get_untracked() {
            lanes[1 - chosen].stop();
        }
        app.status.set(Status::Compiling);
        lanes[chosen].submit(&Job::Explore(Box::new(question.get())));
    });
    Effect::new(move || {
        let _ = document().body().map(|body| body.set_attribute("data-state", app.status.get().into()));
    });
}

/// The sheet that an output pane shows.
pub fn query_of(pane: &Pane) -> Option<Query> {
    let moment = pane.pass.clone().map_or(Moment::Last, Moment::After);
    let against = (pane.presentation == Presentation::Diff).then_some(pane.baseline);
    Some(Query { kind: pane.kind.ir()?, family: pane.effective_family(), moment, against })
}

/// The sheets that the register pane draws from: the machine code, then the back end's IR around its scheduler.
pub fn register_queries(family: Family) -> [Query; 3] {
    let kind = if family == Family::Gcn { IrKind::Aco } else { IrKind::Clauses };
    [(IrKind::Isa, Moment::Last), (kind, Moment::BeforeScheduling), (kind, Moment::AfterScheduling)]
        .map(|(kind, moment)| Query::at(kind, family, moment))
}

fn question(app: App, variant: Variant, previous_edit: Variant) -> Question {
    let view = app.view.read();
    let mut queries = Vec::new();
    for pane in view.panes() {
        let for_registers = (pane.kind == PaneKind::Registers).then(|| register_queries(pane.family));
        for query in query_of(pane).into_iter().chain(for_registers.into_iter().flatten()) {
            if !queries.contains(&query) {
                queries.push(query);
            }
        }
    }
    let compares_with = |baseline| queries.iter().any(|query| query.against == Some(baseline));
    let has_selection = view.panes().any(|pane| pane.lines.is_some() && pane.kind.ir().is_some());
    Question {
        variant,
        previous_edit: compares_with(Baseline::PreviousEdit).then_some(previous_edit),
        pinned: app.pinned.get().filter(|_| compares_with(Baseline::Pinned)),
        file: view.file,
        stage: view.stage,
        extra: view.extra,
        remarks: has_selection || view.panes().any(|pane| pane.timeline),
        history: has_selection,
        queries,
    }
}

/// An answer to an older question is still worth showing while the user types. `current` is set for the newest.
fn receive(app: App, answer: Shared<Answer>, current: Option<Variant>) {
    let is_refused = answer.report.is_refused();
    if !is_refused {
        app.good.set(answer.clone());
    }
    app.latest.set(answer.clone());
    let Some(variant) = current else { return };
    if !is_refused && *app.compiled.read_untracked() != variant {
        app.compiled.set(variant);
    }
    app.status.set(if is_refused { Status::Error } else { Status::Ready });
    compare_with_sender(app, &answer);
}

fn compare_with_sender(app: App, answer: &Answer) {
    let Some(shared) = app.provenance.write_value().take() else { return };
    let now = Provenance::of(answer.executables());
    let changed: Vec<_> = shared.changed_chips(&now).iter().map(ToString::to_string).collect();
    if !changed.is_empty() {
        app.warn(format!(
            "The output for {} differs from what was shared. The link was made with Shaderscope {}; this is {}.",
            changed.join(" and "),
            shared.compiler_version,
            now.compiler_version
        ));
    }
}
