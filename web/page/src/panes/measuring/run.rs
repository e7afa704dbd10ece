//! Keeps a measurement in step with the workspace, and knows whether its result is still true.

use std::time::Duration;

use core_pipeline::Family;
use leptos::prelude::*;
use model::measured::Measured;
use model::protocol::{Measuring, Reply, RunJob};
use run_data::RunRequest;

use crate::panes::Handle;
use crate::state::{App, Status};
use crate::widgets::button;
use crate::worker::{Module, Timeouts, Worker};

/// A run starts once typing, or the preview's clock, has rested this long.
const REST: Duration = Duration::from_millis(250);

/// Displays as the `data-phase` of the run's status.
#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
enum Phase {
    Waiting,
    Running,
    Done,
    Stopped,
    /// The text does not compile.
    Blocked,
}

#[derive(Clone, Copy)]
pub struct Run {
    worker: Worker,
    job: Memo<RunJob>,
    /// The job that the phase is of.
    known: StoredValue<Option<RunJob>>,
    timer: StoredValue<Option<TimeoutHandle>>,
    phase: RwSignal<Phase>,
    /// From 0 to 1.
    progress: RwSignal<f32>,
    pub result: RwSignal<Option<Measured>>,
    /// Whether the result is of the workspace as it stands.
    pub is_current: RwSignal<bool>,
}

impl Run {
    /// Does the task on the pane's chip, and again whenever it or the workspace changes.
    pub fn start(pane: Handle, task: Signal<Measuring>) -> Self {
        Self::start_on(pane.app, pane.watch(link::Pane::effective_family).into(), task)
    }

    pub fn start_on(app: App, family: Signal<Family>, task: Signal<Measuring>) -> Self {
        let job = Memo::new(move |_| {
            let link::Variant { sources, chips, options } = app.variant.get();
            let target = chips.of(family.get());
            let inputs = app.inputs.get();
            RunJob::Measure(
                RunRequest { sources, options, target, interpret: false, inputs },
                task.get(),
            )
        });
        let phase = RwSignal::new(Phase::Waiting);
        let progress = RwSignal::new(0.0);
        let result = RwSignal::new(None);
        let is_current = RwSignal::new(false);
        let on_reply = move |reply, is_newest: bool| {
            let Reply::Measured { progress: share, result: news } = reply else { return };
            if !is_newest {
                return;
            }
            if news.is_some() {
                result.set(news);
                is_current.set(true);
            }
            match share {
                Some(share) => progress.set(share),
                None => phase.set(Phase::Done),
            }
        };
        let on_crash = move |failure: String| {
            phase.set(Phase::Stopped);
            app.report_crash(&failure);
        };
        let this = Self {
            worker: Worker::new(Module::Runner, Timeouts::Run, on_reply, on_crash),
            job,
            known: StoredValue::default(),
            timer: StoredValue::default(),
            phase,
            progress,
            result,
            is_current,
        };

        Effect::new(move || {
            let job = job.get();
            let status = app.status.get();
            untrack(|| this.follow(job, status));
        });
        on_cleanup(move || this.cancel_timer());
        this
    }

    fn follow(self, job: RunJob, status: Status) {
        // A sweep may define the very macro for lack of which the text does not compile.
        let is_sweep = matches!(job, RunJob::Measure(_, Measuring::Sweep(_)));
        if self.known.read_value().as_ref() != Some(&job) {
            self.known.set_value(Some(job));
            self.is_current.set(false);
        } else if !matches!(self.phase.get(), Phase::Waiting | Phase::Blocked) {
            return;
        }
        if status == Status::Error && !is_sweep {
            return self.halt(Phase::Blocked);
        }
        self.halt(Phase::Waiting);
        if status != Status::Compiling {
            self.timer.set_value(set_timeout_with_handle(move || self.begin(), REST).ok());
        }
    }

    fn begin(self) {
        // The pane may have been closed meanwhile.
        let Some(job) = self.job.try_get_untracked() else { return };
        self.progress.set(0.0);
        self.phase.set(Phase::Running);
        self.worker.run(job);
    }

    fn halt(self, phase: Phase) {
        self.cancel_timer();
        if self.worker.busy.get_untracked() {
            self.worker.stop();
        }
        self.phase.set(phase);
    }

    /// Call it after a change of the workspace that leaves the result true.
    pub fn outlast_change(self) {
        self.known.set_value(Some(self.job.get_untracked()));
    }

    fn cancel_timer(self) {
        if let Some(timer) = self.timer.try_get_value().flatten() {
            timer.clear();
        }
    }

    /// A strip that says how the run stands, and goes once it is done.
    pub fn status(self) -> AnyView {
        let is_idle = move || self.phase.get() != Phase::Running;
        let text = move || {
            let state = match self.phase.get() {
                Phase::Waiting => "Waiting for changes to end…",
                Phase::Running => "Running…",
                Phase::Done => "",
                Phase::Stopped => "Stopped.",
                Phase::Blocked => "The text does not compile.",
            };
            let is_outdated = self.result.read().is_some() && !self.is_current.get();
            format!("{state}{}", if is_outdated { " What is dimmed is out of date." } else { "" })
        };
        let phase = move || <&str>::from(self.phase.get());
        let control = move || match self.phase.get() {
            Phase::Running => Some(button("Stop", move || self.halt(Phase::Stopped))),
            Phase::Stopped => Some(button("Run again", move || self.begin())),
            _ => None,
        };
        view! {
            <div class="run-status" data-phase=phase>
                <span role="status">{text}</span>
                <progress aria-label="Progress" value=self.progress hidden=is_idle />
                {control}
            </div>
        }
        .into_any()
    }

    /// Figures of other text are dimmed and cannot be used, since their lines may have moved.
    pub fn figures(self, figures: AnyView) -> AnyView {
        let is_stale = move || !self.is_current.get();
        view! { <div class="figures" class:stale=is_stale inert=is_stale>{figures}</div> }
            .into_any()
    }
}
