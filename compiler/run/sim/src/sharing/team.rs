//! An engine that shares its workgroups and quads among the threads of rayon's pool.

use std::sync::Mutex;

use rayon::prelude::*;
use run_data::Share;

use super::{Footprint, Ledger, finish_share};
use crate::raster::BATCH_QUADS;
use crate::{
    Context, Draw, Engine, FragmentBatch, Geometry, Meter, QuadOutput, Resources, Result, Texture,
    Workgroups,
};

/// More shares than cores, so that a core with light ones takes more of them.
const SHARES_PER_CORE: u64 = 4;
/// Work is shared once it has taken so many steps, and one more for each so many bytes to copy.
const LEAST_STEPS: u64 = 20_000;
const BYTES_PER_STEP: usize = 64;
/// The most memory for all the copies. Fewer cores are used if they would take more.
const MOST_COPIED_BYTES: usize = 2 << 30;

/// The engine on all of the pool's threads, or as it is if it already runs on one of them.
pub fn on_all_cores(engine: impl Engine + Clone + Send + Sync + 'static) -> Box<dyn Engine> {
    let cores = rayon::current_num_threads();
    if cores == 1 || rayon::current_thread_index().is_some() {
        return Box::new(engine);
    }
    Box::new(Team { leader: engine, cores, state: State::Alone })
}

struct Team<E> {
    /// It works on the true memory.
    leader: E,
    cores: usize,
    state: State<E>,
}

/// Of the current draw or dispatch.
enum State<E> {
    /// Copying the memory will be worth it once so many steps have been spent.
    Waiting(u64),
    Sharing(Vec<Helper<E>>, Ledger),
    /// Its parts depend on one another.
    Alone,
}

struct Helper<E> {
    engine: E,
    context: Context,
}

/// Work that can be done on any engine.
trait Job: Send {
    fn run(&mut self, engine: &mut dyn Engine, context: &mut Context) -> Result<()>;
}

impl Job for Workgroups {
    fn run(&mut self, engine: &mut dyn Engine, context: &mut Context) -> Result<()> {
        engine.dispatch(self, context)
    }
}

impl Job for (FragmentBatch<'_>, &mut [QuadOutput]) {
    fn run(&mut self, engine: &mut dyn Engine, context: &mut Context) -> Result<()> {
        let (batch, outputs) = self;
        // A run that was thrown away may have left its results.
        for output in outputs.iter_mut() {
            output.clear();
        }
        engine.run_fragments(batch, outputs, context)
    }
}

impl<E: Engine + Clone + Send + Sync> Team<E> {
    /// Has the effect of running the jobs in order.
    fn run(&mut self, mut jobs: Vec<impl Job>, context: &mut Context) -> Result<()> {
        let is_due = matches!(self.state, State::Waiting(steps) if context.budget.spent() > steps);
        if is_due && jobs.len() > 1 {
            self.state = self.recruit(&context.resources);
        }
        let mut done = 0;
        if let State::Sharing(helpers, ledger) = &mut self.state {
            for (share, meter) in run_ahead(helpers, &mut jobs, context) {
                if !(ledger.allows(&share) && context.adopt(&share)) {
                    self.state = State::Alone;
                    break;
                }
                ledger.enter(&share.writes);
                if let (Some(own), Some(meter)) = (&mut context.meter, meter) {
                    own.absorb(*meter);
                }
                done += 1;
            }
        }
        jobs[done..].iter_mut().try_for_each(|job| job.run(&mut self.leader, context))
    }

    fn recruit(&self, resources: &Resources) -> State<E> {
        let count = self.cores.min(MOST_COPIED_BYTES / bytes_of(resources).max(1));
        if count < 2 {
            return State::Alone;
        }
        let leader = &self.leader;
        let helper = |_| Helper {
            engine: leader.clone(),
            context: Context { resources: copy_of(resources), ..Context::default() },
        };
        State::Sharing((0..count).into_par_iter().map(helper).collect(), Ledger::default())
    }
}

/// Runs each job on one of the helpers. A helper takes its jobs in order, so it never sees what a
/// later one wrote.
fn run_ahead<E: Engine + Send>(
    helpers: &mut [Helper<E>],
    jobs: &mut [impl Job],
    context: &Context,
) -> Vec<(Share, Option<Box<Meter>>)> {
    let mut results = Vec::new();
    results.resize_with(jobs.len(), Default::default);
    let queue = Mutex::new(jobs.iter_mut().zip(&mut results));
    let take = || queue.lock().ok()?.next();
    let budget = context.budget.for_share();
    let is_lenient = context.is_lenient;
    let meter = context.meter.as_deref();
    helpers.par_iter_mut().for_each(|Helper { engine, context: copy }| {
        while let Some((job, result)) = take() {
            copy.budget = budget;
            copy.is_lenient = is_lenient;
            copy.meter = meter.map(|meter| Box::new(meter.for_share()));
            copy.footprint = Some(Footprint::default());
            let has_failed = job.run(engine, copy).is_err();
            let share = finish_share(copy, has_failed);
            let is_void = share.is_void;
            *result = (share, copy.meter.take());
            if is_void {
                // Nothing after it can count, and an endless loop would be as slow in each.
                while let Some((_, (share, _))) = take() {
                    share.is_void = true;
                }
            }
        }
    });
    results
}

fn bytes_of(resources: &Resources) -> usize {
    let textures = resources.textures.iter().enumerate();
    let bound = textures.filter(|&(index, _)| resources.is_bound(index));
    let levels = bound.flat_map(|(_, texture)| &texture.levels);
    let texels: usize = levels.map(|level| size_of_val(&level.texels[..])).sum();
    texels + resources.buffers.iter().map(Vec::len).sum::<usize>()
}

/// The textures that no shader can reach, such as the framebuffer's, are left out.
fn copy_of(resources: &Resources) -> Resources {
    let texture = |(index, texture): (usize, &Texture)| {
        if resources.is_bound(index) { texture.clone() } else { Texture::unbound() }
    };
    Resources {
        buffers: resources.buffers.clone(),
        textures: resources.textures.iter().enumerate().map(texture).collect(),
        samplers: resources.samplers.clone(),
        descriptors: resources.descriptors.clone(),
        push_constants: resources.push_constants.clone(),
        vertex_buffer: Vec::new(),
        capture: Default::default(),
    }
}

impl<E: Engine + Clone + Send + Sync> Engine for Team<E> {
    fn cores(&self) -> usize {
        self.cores
    }

    fn prepare(&mut self, context: &mut Context) -> Result<()> {
        let copying = (bytes_of(&context.resources) / BYTES_PER_STEP) as u64;
        self.state = State::Waiting(context.budget.spent() + LEAST_STEPS + copying);
        self.leader.prepare(context)
    }

    fn run_geometry(&mut self, draw: &Draw, context: &mut Context) -> Result<Geometry> {
        let State::Sharing(_, ledger) = &mut self.state else {
            return self.leader.run_geometry(draw, context);
        };
        // The helpers' copies will lack whatever these stages write.
        context.footprint = Some(Footprint::default());
        let geometry = self.leader.run_geometry(draw, context);
        let (_, writes) = context.footprint.take().unwrap_or_default().into_extents();
        ledger.enter(&writes);
        geometry
    }

    fn run_fragments(
        &mut self,
        batch: &FragmentBatch,
        outputs: &mut [QuadOutput],
        context: &mut Context,
    ) -> Result<()> {
        self.stay_alone_if_followed(context);
        // The same batches as on one core, so that the same quads meet in a wave.
        let batches =
            batch.quads.chunks(BATCH_QUADS).map(|quads| FragmentBatch { quads, ..*batch });
        self.run(batches.zip(outputs.chunks_mut(BATCH_QUADS)).collect(), context)
    }

    fn dispatch(&mut self, workgroups: &Workgroups, context: &mut Context) -> Result<()> {
        self.stay_alone_if_followed(context);
        let count = workgroups.numbers.end - workgroups.numbers.start;
        let parts = count.min(SHARES_PER_CORE * self.cores as u64) as usize;
        self.run((0..parts).map(|part| workgroups.part(part, parts)).collect(), context)
    }
}

impl<E> Team<E> {
    /// Only the leader can record a wave for the debugger, or be part of a larger share.
    fn stay_alone_if_followed(&mut self, context: &Context) {
        if context.watch.is_some() || context.footprint.is_some() {
            self.state = State::Alone;
        }
    }
}
