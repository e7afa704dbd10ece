//! Counts the work that waves do, so that an endless loop or a hopeless draw is a message.
//!
//! Work is counted in *steps*, of which one is a plain instruction for a whole wave, so that a run
//! ends the same way on every machine. There are two limits. That of a wave catches an endless
//! loop. That of the run catches a draw that is too large, and mostly early: once enough waves have
//! run, their average gives a forecast for the rest.

use core_source::Diagnostic;

use crate::Result;

const DEFAULT_WAVE_LIMIT: u64 = 1 << 22;
const DEFAULT_RUN_LIMIT: u64 = 1 << 30;
/// What starting a wave takes, in the time of steps.
const LAUNCH_OVERHEAD: u64 = 64;
/// The most memory for the vertices of one instance, and what a vertex takes besides its outputs.
const MAX_VERTEX_MEBIBYTES: usize = 192;
const VERTEX_BYTES: usize = 112;
/// Lowering a 64-bit division multiplies its steps by hundreds.
const WORST_GROWTH: u64 = 1024;
/// How many times a limit may be raised. More would take minutes over a loop that really is
/// endless.
const MOST_HEADROOM: u64 = 16;

/// What an instruction does for each lane. Slow work counts for more steps, so that any loop meets
/// its limit about as soon.
#[derive(Clone, Copy)]
pub enum Work {
    Plain,
    /// Arithmetic that the host does lane by lane, such as transcendental functions and 16-bit
    /// floats.
    Slow,
    Memory {
        dwords: u8,
    },
    Texture,
}

impl Work {
    /// With these lanes active.
    #[inline]
    pub fn steps(self, lanes: u64) -> u64 {
        // Of a step, for each lane.
        let sixteenths = match self {
            Self::Plain => return 1,
            Self::Slow => 1,
            Self::Memory { dwords } => 1 + u64::from(dwords),
            Self::Texture => 16,
        };
        1 + u64::from(lanes.count_ones()) * sixteenths / 16
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The most steps of one wave, or of waves that wait for one another.
    wave_limit: u64,
    /// The most steps of the whole run.
    run_limit: u64,
    spent: u64,
    /// The time of fixed-function work, in steps. It counts against no limit, but brings a forecast
    /// forward.
    overhead: u64,
    /// `spent` when the current stretch began. A stretch is what the wave's limit applies to.
    stretch_start: u64,
    /// The most steps of any stretch before it.
    longest_stretch: u64,
    /// The run stops when `spent` passes this, which stands for whichever limit is nearest.
    stop_at: u64,
    batch: Batch,
    /// Set when the announced waves will not fit.
    refusing_forecast: Option<u64>,
    is_out_of_memory: bool,
}

/// Pieces of work that are much alike: the waves of one shader, or the instances of one draw.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Batch {
    spent_before: u64,
    overhead_before: u64,
    done: u64,
    remaining: u64,
}

impl Batch {
    pub fn advance(&mut self) {
        self.done += 1;
        self.remaining = self.remaining.saturating_sub(1);
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(DEFAULT_WAVE_LIMIT, DEFAULT_RUN_LIMIT)
    }
}

impl Budget {
    pub fn new(wave_limit: u64, run_limit: u64) -> Self {
        Self {
            wave_limit,
            run_limit,
            spent: 0,
            overhead: 0,
            stretch_start: 0,
            longest_stretch: 0,
            stop_at: wave_limit.min(run_limit),
            batch: Batch::default(),
            refusing_forecast: None,
            is_out_of_memory: false,
        }
    }

    /// A batch that starts now.
    pub(crate) fn batch(&self, count: u64) -> Batch {
        Batch {
            spent_before: self.spent,
            overhead_before: self.overhead,
            done: 0,
            remaining: count,
        }
    }

    /// Announces at least so many waves or workgroups. The run stops early if their pace would take
    /// it past its limit.
    pub(crate) fn expect_waves(&mut self, count: u64) {
        self.batch = self.batch(count);
    }

    /// Refuses work that is known to take at least so many steps, if they will not fit.
    pub(crate) fn expect_steps(&mut self, steps: u64) -> Result<()> {
        let forecast = self.spent.saturating_add(steps);
        if forecast > self.run_limit { Err(self.refuse(forecast)) } else { Ok(()) }
    }

    pub(crate) fn add_overhead(&mut self, steps: u64) {
        self.overhead += steps;
    }

    /// Call as each wave starts, or each workgroup where its waves take turns.
    pub fn start_wave(&mut self) {
        self.start_stretch();
        self.add_overhead(LAUNCH_OVERHEAD);
        self.batch.advance();
    }

    /// Call when a wave has ended and its workgroup goes on. That is progress, so the others get
    /// the wave's limit afresh.
    pub fn start_stretch(&mut self) {
        self.longest_stretch = self.longest_stretch.max(self.spent - self.stretch_start);
        self.stretch_start = self.spent;
        self.refusing_forecast = self.excessive_forecast(self.batch);
        let allowed = if self.refusing_forecast.is_some() { 0 } else { self.wave_limit };
        self.stop_at = self.spent.saturating_add(allowed).min(self.run_limit);
    }

    /// Call for each instruction, or once for several, with the steps of their [`Work`].
    #[inline]
    pub fn spend(&mut self, steps: u64) -> Result<()> {
        self.spent += steps;
        if self.spent > self.stop_at { Err(self.exhausted()) } else { Ok(()) }
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// Call as an engine's vertices grow, with the bytes of all their outputs.
    pub fn hold_vertices(&mut self, count: usize, output_bytes: usize) -> Result<()> {
        self.is_out_of_memory = count * VERTEX_BYTES + output_bytes > MAX_VERTEX_MEBIBYTES << 20;
        if !self.is_out_of_memory {
            return Ok(());
        }
        let excess =
            format!("the draw's vertices take more than the limit of {MAX_VERTEX_MEBIBYTES} MiB");
        Err(Diagnostic::error(excess).with_help("split the draw into smaller ones"))
    }

    pub fn is_out_of_memory(&self) -> bool {
        self.is_out_of_memory
    }

    /// Whether the run was stopped by a limit on steps or memory.
    pub fn is_exhausted(&self) -> bool {
        self.spent > self.stop_at || self.refusing_forecast.is_some() || self.is_out_of_memory
    }

    fn longest_wave(&self) -> u64 {
        self.longest_stretch.max(self.spent - self.stretch_start)
    }

    /// A fresh budget for another form of the code that has just run, which seldom stops any but an
    /// endless loop.
    pub fn with_headroom(&self) -> Self {
        let widen =
            |used: u64, limit: u64| (WORST_GROWTH * used).clamp(limit, MOST_HEADROOM * limit);
        Self::new(widen(self.longest_wave(), self.wave_limit), widen(self.spent, self.run_limit))
    }

    /// Whether this run was stopped at a limit that mere lowering of the `first` form could reach.
    pub fn may_be_too_tight_for(&self, first: &Self) -> bool {
        let met_run_limit = self.spent > self.run_limit || self.refusing_forecast.is_some();
        let is_too_tight = if met_run_limit {
            WORST_GROWTH * first.spent > self.run_limit
        } else {
            WORST_GROWTH * first.longest_wave() > self.wave_limit
        };
        self.is_exhausted() && is_too_tight
    }

    /// Refuses the rest of a batch that will not fit.
    pub(crate) fn check_forecast(&mut self, batch: Batch) -> Result<()> {
        match self.excessive_forecast(batch) {
            Some(forecast) => Err(self.refuse(forecast)),
            None => Ok(()),
        }
    }

    fn refuse(&mut self, forecast: u64) -> Diagnostic {
        self.refusing_forecast = Some(forecast);
        self.hopeless(forecast)
    }

    /// What will have been spent when the batch ends, if that is too much.
    fn excessive_forecast(&self, batch: Batch) -> Option<u64> {
        let steps = self.spent - batch.spent_before;
        let overhead = self.overhead - batch.overhead_before;
        // The first waves may be the only heavy ones, so together they get as long as one wave may
        // take.
        if steps + overhead < self.wave_limit {
            return None;
        }
        let average = steps.checked_div(batch.done)?;
        let forecast = self.spent.saturating_add(average.saturating_mul(batch.remaining));
        (forecast > self.run_limit).then_some(forecast)
    }

    fn hopeless(&self, forecast: u64) -> Diagnostic {
        let limit = self.run_limit;
        Diagnostic::error(format!(
            "at this pace the run would take about {forecast} steps, and the limit is {limit}"
        ))
        .with_help("use a smaller window, or fewer instances or workgroups")
    }

    #[cold]
    fn exhausted(&self) -> Diagnostic {
        let Self { wave_limit, run_limit, spent, .. } = *self;
        if spent > run_limit {
            Diagnostic::error(format!("the run was stopped at its limit of {run_limit} steps"))
        } else if let Some(forecast) = self.refusing_forecast {
            self.hopeless(forecast)
        } else {
            Diagnostic::error(format!(
                "a wave was stopped at its limit of {wave_limit} steps; is a loop endless?"
            ))
        }
    }
}
