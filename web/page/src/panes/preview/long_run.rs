//! What a long run of the preview gets: helpers on the other cores, and a button to stop it.
//!
//! The pane's own worker, the leader, goes on alone while the helpers go through the run's parts.
//! That keeps the coarse picture coming, and loses nothing if the parts turn out to depend on one
//! another. Only once they are known to fit does the leader drop its work and take theirs.

use std::time::Duration;

use leptos::prelude::*;
use model::Shared;
use model::data_job::ByteBuf;
use model::protocol::{Reply, RunJob, Sharing};
use run_data::Preview;

use super::Run;
use super::player::Player;
use crate::host;
use crate::widgets::button;
use crate::worker::{Module, Timeouts, Worker};

/// A helper has to start and to compile, so it pays only for a run that has come less far than
/// this after so long.
const RECRUITING_MILLISECONDS: f64 = 300.0;
const RECRUITING_PROGRESS: f32 = 0.3;
/// Each holds its own copy of the run's memory.
const MOST_HELPERS: usize = 7;
/// More parts than helpers, so that one with light parts takes more of them.
const PARTS_PER_HELPER: usize = 8;
/// What the parts wrote passes through the page's memory.
const MOST_SHARED_BYTES: usize = 128 << 20;
/// A shorter run would only make the button flash.
const STOP_DELAY: Duration = Duration::from_secs(1);

#[derive(Default)]
enum Stage {
    /// The leader has yet to report.
    #[default]
    Starting,
    /// It first did so at this time.
    Alone(f64),
    /// The share of each part that is done, and how many parts have been handed out.
    Sharing(Vec<Option<ByteBuf>>, usize),
    Checking(Vec<ByteBuf>),
    /// The helpers have nothing more to do for this run.
    Over,
}

#[derive(Clone, Copy)]
struct Team {
    run: Run,
    leader: Worker,
    helpers: StoredValue<Vec<Worker>>,
    stage: StoredValue<Stage>,
}

/// Watches the leader's runs, and gives the control for the pane's header.
pub fn attend(run: Run, player: Player, leader: Worker) -> AnyView {
    let team = Team::new(run, leader);
    let is_long = RwSignal::new(false);
    let is_stopped = RwSignal::new(false);
    let is_busy = Memo::new(move |_| leader.busy.get());
    Effect::new(move || {
        run.request.track();
        run.first_rows.track();
        is_stopped.set(false);
        team.dismiss(Stage::Starting);
    });
    Effect::new(move |timer: Option<Option<TimeoutHandle>>| {
        if let Some(timer) = timer.flatten() {
            timer.clear();
        }
        is_long.set(false);
        if !is_busy.get() {
            team.dismiss(Stage::Starting);
            return None;
        }
        set_timeout_with_handle(move || _ = is_long.try_set(true), STOP_DELAY).ok()
    });
    Effect::new(move || {
        let preview = run.preview.get();
        // While the GPU plays, nobody sees the emulator's picture.
        if !player.live.plays.get_untracked() {
            untrack(|| team.consider(&preview));
        }
    });

    let stop = move || {
        leader.stop();
        player.is_playing.set(false);
        player.is_waiting.set_value(false);
        is_stopped.set(true);
        // The tables are still those of the run before.
        let shown = Preview::clone(&run.preview.get_untracked());
        run.preview.set(Shared::new(Preview { buffers: Vec::new(), ..shown }));
    };
    let control = move || {
        if is_stopped.get() {
            return Some(button("Stopped: run again", move || run.first_rows.notify()));
        }
        (is_long.get() && !player.is_playing.get()).then(|| button("Stop", stop))
    };
    control.into_any()
}

impl Team {
    fn new(run: Run, leader: Worker) -> Self {
        let team =
            Self { run, leader, helpers: StoredValue::default(), stage: StoredValue::default() };
        // One helper alone would never catch up with the leader. None starts before its first job.
        let count = host::core_count().saturating_sub(1).min(MOST_HELPERS);
        let helper = |number| {
            let on_reply = move |reply, is_newest| {
                if is_newest {
                    team.receive(number, reply);
                }
            };
            // If the run itself is at fault, the leader will say so.
            Worker::new(Module::Runner, Timeouts::Run, on_reply, move |_| team.dismiss(Stage::Over))
        };
        if count > 1 {
            team.helpers.set_value((0..count).map(helper).collect());
        }
        team
    }

    /// Ends the helpers' workers, which frees their memory.
    fn dismiss(self, next: Stage) {
        self.stage.set_value(next);
        for helper in self.helpers.get_value() {
            helper.stop();
        }
    }

    fn send(self, worker: Worker, task: Sharing) {
        if let Some(request) = self.run.request.get_untracked() {
            worker.run(RunJob::Share(request, task));
        }
    }

    /// Calls the helpers in if the leader's report shows that the run will be long.
    fn consider(self, preview: &Preview) {
        // A helper would have to draw every earlier frame of a project's buffers.
        let is_worth_sharing = self.leader.busy.get()
            && preview.progress < RECRUITING_PROGRESS
            && preview.slots.feedback.is_empty();
        if !is_worth_sharing {
            return;
        }
        let helpers = self.helpers.get_value();
        let now = js_sys::Date::now();
        let next = match *self.stage.read_value() {
            // The empty preview of a new pane is no report.
            Stage::Starting if preview.progress > 0.0 => Stage::Alone(now),
            Stage::Alone(since) if now - since > RECRUITING_MILLISECONDS => {
                Stage::Sharing(vec![None; helpers.len() * PARTS_PER_HELPER], 0)
            }
            _ => return,
        };
        self.stage.set_value(next);
        for helper in helpers {
            self.hand_out(helper);
        }
    }

    /// Gives the helper the next part, if one is left.
    fn hand_out(self, helper: Worker) {
        let part = match &mut *self.stage.write_value() {
            Stage::Sharing(shares, handed_out) if *handed_out < shares.len() => {
                *handed_out += 1;
                Sharing::Part { index: *handed_out - 1, count: shares.len() }
            }
            _ => return,
        };
        self.send(helper, part);
    }

    fn receive(self, number: usize, reply: Reply) {
        let helper = self.helpers.read_value()[number];
        let stage = std::mem::take(&mut *self.stage.write_value());
        match (stage, reply) {
            (Stage::Sharing(mut shares, handed_out), Reply::PartDone(index, Some(share))) => {
                shares[index] = Some(share);
                let bytes: usize = shares.iter().flatten().map(|share| share.len()).sum();
                if bytes > MOST_SHARED_BYTES {
                    self.dismiss(Stage::Over);
                } else if shares.iter().all(Option::is_some) {
                    let shares: Vec<_> = shares.into_iter().flatten().collect();
                    self.send(helper, Sharing::Check(shares.clone()));
                    self.stage.set_value(Stage::Checking(shares));
                } else {
                    self.stage.set_value(Stage::Sharing(shares, handed_out));
                    self.hand_out(helper);
                }
            }
            (Stage::Checking(shares), Reply::PartsFit(true)) => {
                self.dismiss(Stage::Over);
                self.send(self.leader, Sharing::Join(shares, self.run.first_rows.get_untracked()));
            }
            _ => self.dismiss(Stage::Over),
        }
    }
}
