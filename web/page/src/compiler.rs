//! Keeps the compiler's answer in step with the workspace.

use std::time::Duration;

use core_pipeline::Family;
use core_session::IrKind;
use leptos::prelude::*;
use link::{Baseline, Pane, PaneKind, Presentation, Provenance, Variant};
use model::Shared;
use model::protocol::{Answer, Moment, Query, Question, Reply};

use crate::edit::Edit;
use crate::state::{App, Status};
use crate::worker::{Module, Timeouts, Worker};

/// How long the first output has the network and the processor to itself.
const RUNNER_LOAD_DELAY: Duration = Duration::from_millis(500);

/// A longer compilation gains little by starting before the editor has drawn, and on two cores it
/// would hold the editor up.
const QUICK_MILLISECONDS: f64 = 50.0;

/// The small `compiler` module answers first. The fast `runner` takes over once it has loaded, and
/// `workbench` when a language needs it.
pub fn start(app: App) {
    let question = Memo::new(move |_| question(app, app.variant.get()));
    let in_use = StoredValue::new(Module::Compiler);
    let best_loaded = StoredValue::new(Module::Compiler);

    let start_worker = |module| {
        let on_reply = move |reply, is_newest: bool| {
            let Reply::Explored(answer) = reply else { return };
            if module > best_loaded.get_value() {
                best_loaded.set_value(module);
                mark_body("data-runner", "warm");
            }
            if module != in_use.get_value() {
                return;
            }
            app.awaited_language.edit(|language| *language = answer.lacking);
            if answer.lacking.is_none() {
                let current = is_newest.then(|| app.variant.get_untracked());
                receive(app, Shared::new(*answer), current);
            }
        };
        Worker::new(module, Timeouts::Compile, on_reply, move |failure| {
            app.awaited_language.set(None);
            app.status.set(Status::Error);
            app.report_crash(&failure);
        })
    };
    let workers = [Module::Compiler, Module::Runner, Module::Workbench].map(start_worker);
    let worker = move |module: Module| workers[module as usize];

    let last_job = StoredValue::new(None);
    let ask = move || {
        let needs_workbench = app.awaited_language.get().is_some();
        // Opening a workspace empties the panes, so even the same question must be asked again.
        let job = (question.get(), app.openings.get());
        let is_new = last_job.read_value().as_ref() != Some(&job);
        let was_passed_on = needs_workbench && in_use.get_value() != Module::Workbench;
        if !is_new && !was_passed_on {
            return;
        }
        let module = if needs_workbench { Module::Workbench } else { best_loaded.get_value() };
        if module != in_use.get_value() {
            worker(in_use.get_value()).stop();
            in_use.set_value(module);
        }
        worker(module).ask(&job.0);
        app.status.set(Status::Compiling);
        last_job.set_value(Some(job));
    };
    Effect::new(ask);
    let ask_if_quick = move || {
        if app.latest.get().milliseconds < QUICK_MILLISECONDS {
            ask();
        }
    };
    app.compile_early.set_value(Some(Callback::new(move |()| untrack(ask_if_quick))));

    // Workers start with their first job, and its reply tells that they have loaded.
    let load_runner = move || {
        if in_use.get_value() == Module::Compiler {
            worker(Module::Runner).ask(&question.read_untracked());
            worker(Module::Runner).supersede();
        }
    };
    Effect::new(move |had_answer: Option<bool>| {
        let status = app.status.get();
        // The panes are about to show another text.
        let is_opening = app.awaited_lesson.read().is_some();
        mark_body("data-state", if is_opening { Status::Compiling } else { status }.into());
        let had_answer = had_answer.unwrap_or(false);
        let has_answer = status != Status::Compiling;
        if has_answer && !had_answer {
            set_timeout(load_runner, RUNNER_LOAD_DELAY);
        }
        had_answer || has_answer
    });
}

fn mark_body(attribute: &str, value: &str) {
    if let Some(body) = document().body() {
        let _ = body.set_attribute(attribute, value);
    }
}

/// The listing that an output pane shows.
pub fn query_of(pane: &Pane) -> Option<Query> {
    let moment = pane.pass.clone().map_or(Moment::Last, Moment::After);
    let against = (pane.presentation == Presentation::Diff).then_some(pane.baseline);
    Some(Query { kind: pane.kind.ir()?, family: pane.effective_family(), moment, against })
}

/// The listings that the register pane draws from: the machine code, then the back end's IR around
/// its scheduler.
pub fn register_queries(family: Family) -> [Query; 3] {
    let kind = if family == Family::Gcn { IrKind::Aco } else { IrKind::Clauses };
    [
        Query::at(IrKind::Isa, family, Moment::Last),
        Query::at(kind, family, Moment::BeforeScheduling),
        Query::at(kind, family, Moment::AfterScheduling),
    ]
}

fn question(app: App, variant: Variant) -> Question {
    // Read even if no pane wants it yet, since it can be worked out only as the edit happens.
    let previous_edit = app.previous_edit.variant.read();
    let view = app.view.read();
    let mut queries = Vec::new();
    for pane in view.panes() {
        let wanted = match pane.kind {
            PaneKind::Registers => Vec::from(register_queries(pane.family)),
            // It finds the relatives of its instructions there.
            PaneKind::Profile => vec![Query::at(IrKind::Isa, pane.family, Moment::Last)],
            _ => Vec::from_iter(query_of(pane)),
        };
        for query in wanted {
            if !queries.contains(&query) {
                queries.push(query);
            }
        }
    }
    let compares_with = |baseline| queries.iter().any(|query| query.against == Some(baseline));
    let has_selection = view.panes().any(|pane| pane.lines.is_some() && pane.kind.ir().is_some());
    Question {
        variant,
        only: None,
        previous_edit: if compares_with(Baseline::PreviousEdit) {
            previous_edit.clone()
        } else {
            None
        },
        pinned: app.pinned.get().filter(|_| compares_with(Baseline::Pinned)),
        file: view.file,
        stage: view.stage,
        extra: view.extra,
        remarks: has_selection || view.panes().any(|pane| pane.timeline),
        history: has_selection,
        queries,
    }
}

/// An answer to an older question is still worth showing while the user types. `current` is set for
/// the newest.
fn receive(app: App, answer: Shared<Answer>, current: Option<Variant>) {
    let is_refused = answer.report.is_refused();
    if !is_refused {
        app.last_good.set(answer.clone());
    }
    app.latest.set(answer.clone());
    let Some(variant) = current else { return };
    if !is_refused && app.compiled.read_untracked().as_ref() != Some(&variant) {
        app.compiled.set(Some(variant));
    }
    app.status.set(if is_refused { Status::Error } else { Status::Ready });
    compare_with_sender(app, &answer);
}

/// Warns if a link's first answer has other machine code than its sender had.
fn compare_with_sender(app: App, answer: &Answer) {
    let Some(shared) = app.provenance.write_value().take() else { return };
    let now = Provenance::of(answer.executables());
    let changed: Vec<_> = shared.changed_chips(&now).iter().map(ToString::to_string).collect();
    if !changed.is_empty() {
        app.warn(format!(
            "The output for {} differs from what was shared. \
             The link was made with Shaderscope {}; this is {}.",
            changed.join(" and "),
            shared.compiler_version,
            now.compiler_version
        ));
    }
}
