//! Keeps a measurement in step with the workspace, and knows whether its result is still true.

use std::time::Duration;

use leptos::prelude::*;
use model::protocol::{Reply, RunJob};

use super::Kind;
use crate::state::{App, Status};
use crate::worker::{Module, Timeouts, Worker};

/// A run starts once typing, or the preview's clock, has rested this long.
const REST: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Phase {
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
    /// The job that the phase and the result are of.
    known: StoredValue<Option<RunJob>>,
    timer: StoredValue<Option<TimeoutHandle>>,
    pub phase: RwSignal<Phase>,
    /// From 0 to 1.
    pub progress: RwSignal<f32>,
    /// Whether the result that the view has is of the workspace as it stands.
    pub is_current: RwSignal<bool>,
}

impl Run {
    pub fn start(app: App, kind: Kind, job: Memo<RunJob>, show_result: Box<dyn Fn(&str)>) -> Self {
        let phase = RwSignal::new(Phase::Waiting);
        let progress = RwSignal::new(0.0);
        let is_current = RwSignal::new(false);
        let on_reply = move |reply, is_newest: bool| {
            let (Reply::Measured { progress: share, result }, true) = (reply, is_newest) else {
                return;
            };
            if let Some(result) = result {
                show_result(&result);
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
        let worker = Worker::new(Module::Runner, Timeouts::Run, on_reply, on_crash);
        let this = Self {
            worker,
            job,
            known: StoredValue::default(),
            timer: StoredValue::default(),
            phase,
            progress,
            is_current,
        };

        Effect::new(move || {
            let job = job.get();
            let status = app.status.get();
            untrack(|| this.follow(job, status, kind));
        });
        on_cleanup(move || this.cancel_timer());
        this
    }

    fn follow(self, job: RunJob, status: Status, kind: Kind) {
        if self.known.read_value().as_ref() != Some(&job) {
            self.known.set_value(Some(job));
            self.is_current.set(false);
            self.halt(Phase::Waiting);
        }
        if !matches!(self.phase.get(), Phase::Waiting | Phase::Blocked) {
            return;
        }
        match status {
            Status::Compiling => self.halt(Phase::Waiting),
            // A sweep may define the very macro for lack of which the text does not compile.
            Status::Error if kind != Kind::Sweep => self.halt(Phase::Blocked),
            _ => {
                self.halt(Phase::Waiting);
                self.timer.set_value(set_timeout_with_handle(move || self.begin(), REST).ok());
            }
        }
    }

    pub fn begin(self) {
        self.cancel_timer();
        self.progress.set(0.0);
        self.phase.set(Phase::Running);
        self.worker.run(self.job.get_untracked());
    }

    pub fn halt(self, phase: Phase) {
        self.cancel_timer();
        if self.worker.busy.get_untracked() {
            self.worker.stop();
        }
        self.phase.set(phase);
    }

    /// For a change of the workspace that leaves the result true.
    pub fn outlast_change(self) {
        self.known.set_value(Some(self.job.get_untracked()));
    }

    fn cancel_timer(self) {
        if let Some(timer) = self.timer.try_get_value().flatten() {
            timer.clear();
        }
    }
}
