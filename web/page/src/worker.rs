//! A typed handle on a worker. Only the newest job waits its turn, and the worker ends with the
//! view that made it.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;

use core_pipeline::Family;
use js_sys::Uint8Array;
use leptos::prelude::*;
use model::protocol::{Answer, Job, Question, Reply, RunJob};
use model::{Payload, pack, unpack_with_payload};

use crate::host::{self, callback};
use crate::state::App;

/// The wasm modules of web/worker. Each does all that the one before it does.
#[derive(Clone, Copy, PartialEq, PartialOrd, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Module {
    Compiler,
    Runner,
    Workbench,
}

/// How long a job may make a newer one wait before its worker is replaced, and stay silent before
/// it counts as hung.
#[derive(Clone, Copy)]
pub enum Timeouts {
    /// For compiling, where an older answer is still worth showing.
    Compile,
    /// For running, which reports as it goes and whose older results are of no use.
    Run,
}

#[derive(Clone, Copy)]
pub struct Worker {
    module: Module,
    pool: StoredValue<host::WorkerPool, LocalStorage>,
    /// The number of the newest job.
    newest: StoredValue<u32>,
    /// Whether the newest job has yet to end.
    pub busy: RwSignal<bool>,
}

impl Worker {
    /// `on_reply` is also told whether the reply is to the newest job. `on_crash` hears only of
    /// that job.
    pub fn new(
        module: Module,
        timeouts: Timeouts,
        on_reply: impl Fn(Reply, bool) + 'static,
        on_crash: impl Fn(String) + 'static,
    ) -> Self {
        Self::build(module, timeouts, Box::new(on_reply), Box::new(on_crash))
    }

    /// Without type parameters, so that the module holds one copy of it and of the replies'
    /// decoder.
    fn build(
        module: Module,
        timeouts: Timeouts,
        on_reply: Box<dyn Fn(Reply, bool)>,
        on_crash: Box<dyn Fn(String)>,
    ) -> Self {
        let newest = StoredValue::new(0);
        let busy = RwSignal::new(false);
        let is_newest = move |number| newest.try_get_value() == Some(number);
        let halves = Halves::default();
        let handle_reply = move |number, bytes: Vec<u8>, payload| {
            let reply = unpack_with_payload(&bytes, Transferred(payload));
            if let Some(reply) = halves.complete(number, reply) {
                on_reply(reply, is_newest(number));
            }
        };
        let handle_end = move |number, failure: Option<String>| {
            if is_newest(number) {
                busy.set(false);
                if let Some(failure) = failure {
                    on_crash(failure);
                }
            }
        };

        let (preempt_ms, timeout_ms) = match timeouts {
            Timeouts::Compile => (400, 30_000),
            Timeouts::Run => (100, 120_000),
        };
        let pool = StoredValue::new_local(host::WorkerPool::new(
            preempt_ms,
            timeout_ms,
            callback::<dyn Fn(u32, Vec<u8>, Uint8Array)>(handle_reply),
            callback::<dyn Fn(u32, Option<String>)>(handle_end),
        ));
        on_cleanup(move || {
            pool.try_with_value(host::WorkerPool::stop);
        });
        Self { module, pool, newest, busy }
    }

    /// A worker for runs. It drops replies to jobs that were superseded, and reports a crash as a
    /// notice.
    pub fn runner(app: App, on_reply: impl Fn(Reply) + 'static) -> Self {
        let if_newest = move |reply, is_newest| {
            if is_newest {
                on_reply(reply);
            }
        };
        Self::new(Module::Runner, Timeouts::Run, if_newest, move |failure| {
            app.report_crash(&failure)
        })
    }

    /// Each of the job's parts gets a worker.
    fn submit(self, module: Module, parts: &[Job]) {
        self.newest.update_value(|number| *number += 1);
        self.busy.set(true);
        let parts = parts.iter().map(|part| pack(part)[..].into()).collect();
        self.pool.with_value(|pool| pool.submit(self.newest.get_value(), module.into(), parts));
    }

    /// The runner has a worker for each chip. There is still one answer.
    pub fn ask(self, question: &Question) {
        if self.module == Module::Compiler {
            return self.submit(self.module, &[Job::Explore(Box::new(question.clone()))]);
        }
        let half =
            |family| Job::Explore(Box::new(Question { only: Some(family), ..question.clone() }));
        self.submit(self.module, &[Family::Gcn, Family::R600].map(half));
    }

    pub fn run(self, mut job: RunJob) {
        let hashes = job.inputs_mut().map(|inputs| crate::data::hand_over(inputs));
        self.pool.with_value(|pool| pool.supply(hashes.unwrap_or_default()));
        let is_for_workbench = matches!(job, RunJob::Workbench(_));
        let module = if is_for_workbench { Module::Workbench } else { self.module };
        self.submit(module, &[Job::Run(pack(&job))]);
    }

    /// Makes the running job an outdated one. Unlike `stop`, this keeps the worker loaded.
    pub fn supersede(self) {
        self.newest.update_value(|number| *number += 1);
        self.busy.set(false);
    }

    pub fn stop(self) {
        self.supersede();
        self.pool.with_value(host::WorkerPool::stop);
    }
}

/// A worker's buffer, which stays outside the page's wasm memory.
struct Transferred(Uint8Array);

impl Payload for Transferred {
    fn read(&self, bytes: Range<usize>) -> Cow<'_, [u8]> {
        self.0.subarray(bytes.start as u32, bytes.end as u32).to_vec().into()
    }
}

/// The half of an answer that came first, with the number of its job.
#[derive(Default)]
struct Halves(Cell<Option<(u32, Box<Answer>)>>);

impl Halves {
    /// `None` while the other half is on its way.
    fn complete(&self, number: u32, reply: Reply) -> Option<Reply> {
        match reply {
            Reply::Explored(half) if half.is_half => {
                let Some((_, first)) = self.0.take().filter(|(of, _)| *of == number) else {
                    self.0.set(Some((number, half)));
                    return None;
                };
                Some(Reply::Explored(Box::new(first.joined(*half))))
            }
            whole => Some(whole),
        }
    }
}

/// Runs one job on a worker of its own, and returns its one reply. A refusal or a crash becomes a
/// notice.
pub async fn run_once(app: App, job: RunJob) -> Option<Reply> {
    let (sender, receiver) = futures_channel::oneshot::channel();
    // A reply or a crash ends the job, and whichever comes first takes the sender.
    let sender = std::rc::Rc::new(Cell::new(Some(sender)));
    let finish = move |outcome: Result<Reply, String>| {
        if let Some(sender) = sender.take() {
            let _ = sender.send(outcome);
        }
    };
    let fail = finish.clone();
    let on_reply = move |reply, _| {
        // A job that has to run the shaders first reports its progress so.
        if !matches!(reply, Reply::Previewed(_)) {
            finish(Ok(reply));
        }
    };
    let on_crash = move |failure| fail(Err(failure));

    // The worker ends when its owner is cleaned up.
    let owner = Owner::new();
    owner.with(|| Worker::new(Module::Runner, Timeouts::Run, on_reply, on_crash).run(job));
    let outcome = receiver.await.ok()?;
    owner.cleanup();
    match outcome {
        Ok(Reply::Refused(diagnostic)) => app.warn(crate::widgets::describe(&diagnostic)),
        Ok(reply) => return Some(reply),
        Err(failure) => app.report_crash(&failure),
    }
    None
}
