//! Keeps the pane in step with the debugger, which runs in a worker.
//!
//! A move is queued and sent with the cursor that it starts from, and the reply says where it led.
//! Moves that are made meanwhile wait for that reply, so none is lost however fast they come.

use core_pipeline::Part;
use leptos::prelude::*;
use model::protocol::{DebugJob, DebuggedCode, Reply, RunJob};
use model::{Shared, breakpoints};
use run_data::{Cursor, Debugged, Move, RunRequest, Seek, Watch};

use super::editor::InSource;
use super::{Debugger, Listed};
use crate::edit::Edit;
use crate::worker::Worker;

/// What decides which wave is debugged.
type Wave = (Shared<RunRequest>, Watch);

/// What the newest job asked for, or what has been shown since its reply.
#[derive(Clone, PartialEq)]
struct Asked {
    wave: Wave,
    cursor: Cursor,
    lane: Option<u8>,
    moves: Vec<Move>,
}

#[derive(Clone, Copy)]
struct Jobs {
    debugger: Debugger,
    asked: StoredValue<Option<Asked>>,
    /// The wave whose code the pane has.
    listed: StoredValue<Option<Wave>>,
}

impl Debugger {
    /// Gives whether a job is under way.
    pub fn start_jobs(self) -> RwSignal<bool> {
        let app = self.pane.app;
        let jobs = Jobs { debugger: self, asked: Default::default(), listed: Default::default() };
        let worker = Worker::runner(app, move |reply| jobs.receive(reply));
        Effect::new(move || {
            let Some(request) = self.request.get() else { return };
            let state = self.state.get();
            let wanted = Asked {
                wave: (request, self.watch.get()),
                cursor: Cursor { steps: state.steps, visits: state.visits },
                lane: state.lane,
                moves: self.moves.get(),
            };
            let asked = jobs.asked.get_value();
            // A newer job would replace the worker, and the wave with it.
            let must_wait =
                worker.busy.get() && asked.as_ref().is_some_and(|it| it.wave == wanted.wave);
            if !must_wait && asked.as_ref() != Some(&wanted) {
                worker.run(RunJob::Debug(jobs.job(&wanted, state.breakpoints)));
                jobs.asked.set_value(Some(wanted));
            }
        });
        // Other panes outlive this one.
        on_cleanup(move || app.debugged.edit(|debugged| *debugged = None));
        worker.busy
    }

    pub fn make_move(self, step: Move) {
        self.moves.edit(|moves| moves.push(step));
    }

    fn take_code(self, code: DebuggedCode, request: &RunRequest) {
        let DebuggedCode { listings, declarations } = code;
        let new = Listed { listings, declarations, sources: Shared::new(request.sources.clone()) };
        self.move_breakpoints(&self.listed.get_untracked(), &new);
        self.listed.set(new);
    }

    fn move_breakpoints(self, old: &Listed, new: &Listed) {
        // Those that came with the workspace are in the first code.
        if old.listings.is_empty() {
            return;
        }
        let before = self.state.get_untracked().breakpoints;
        let follow = |&(part, address): &(Part, u32)| {
            Some((part, breakpoints::follow(address, &old.code(part)?, &new.code(part)?)?))
        };
        let after: Vec<_> = before.iter().filter_map(follow).collect();
        if after.len() < before.len() {
            self.pane.app.show_toast("A breakpoint went with its instruction");
        }
        self.pane.change(|pane| pane.debugging.breakpoints = after);
    }
}

impl Jobs {
    fn job(self, wanted: &Asked, breakpoints: Vec<(Part, u32)>) -> DebugJob {
        let (request, watch) = &wanted.wave;
        let mut moves = wanted.moves.clone();
        // A drag of the slider queues many, of which only the last matters.
        let last_jump = moves.iter().rposition(|step| matches!(step, Move::To(_)));
        moves.drain(..last_jump.unwrap_or(0));
        let line_breakpoints = self.debugger.pane.app.view.read_untracked().breakpoints.clone();
        DebugJob {
            request: RunRequest::clone(request),
            watch: *watch,
            seek: Seek {
                from: wanted.cursor,
                moves,
                lane: wanted.lane,
                breakpoints,
                line_breakpoints,
            },
            wants_code: self.listed.read_value().as_ref() != Some(&wanted.wave),
        }
    }

    fn receive(self, reply: Reply) {
        let debugger = self.debugger;
        let app = debugger.pane.app;
        let Some(mut asked) = self.asked.get_value() else { return };
        let (debugged, code) = match reply {
            Reply::Debugged(debugged, code) => (debugged, code),
            Reply::Refused(why) => {
                (Shared::new(Debugged { error: Some(why), ..Debugged::default() }), None)
            }
            _ => return,
        };
        if let Some(code) = code {
            debugger.take_code(code, &asked.wave.0);
            self.listed.set_value(Some(asked.wave.clone()));
        }

        let made = std::mem::take(&mut asked.moves).len();
        debugger.moves.edit(|moves| *moves = moves.split_off(made));
        if made > 0
            && let Some(moment) = &debugged.moment
        {
            asked.cursor = moment.cursor;
            debugger.pane.change(|pane| {
                pane.debugging.steps = moment.cursor.steps;
                pane.debugging.visits = moment.cursor.visits;
            });
        }
        self.asked.set_value(Some(asked));

        // A pixel of a compute shader's image has led to the invocation that wrote it.
        if let Some(writer) = debugged.writer {
            app.view.edit(|view| view.watch = Some(Watch::Invocation(writer)));
        }
        let Listed { declarations, sources, .. } = debugger.listed.get_untracked();
        let has_moved = made > 0;
        app.debugged.set(Some(InSource {
            debugged: debugged.clone(),
            declarations,
            sources,
            has_moved,
        }));
        debugger.debugged.set(debugged);
    }
}
