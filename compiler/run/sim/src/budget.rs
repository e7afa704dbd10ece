//! Counts the work that waves do, so that an endless loop is a message.
//!
//! Work is counted in *steps*, of which one is a plain instruction for a whole wave, so that a run
//! ends the same way on every machine. There are two limits: that of a wave catches an endless
//! loop, and that of the run bounds work that nobody is watching. Only steps that have been taken
//! count against them.

use core_source::Diagnostic;

use crate::Result;

const DEFAULT_WAVE_LIMIT: u64 = 1 << 22;
const DEFAULT_RUN_LIMIT: u64 = 1 << 34;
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
        Self::steps_at(self.sixteenths(), lanes)
    }

    /// What it costs for each lane, in sixteenths of a step.
    #[inline]
    pub fn sixteenths(self) -> u8 {
        match self {
            Self::Plain => 0,
            Self::Slow => 1,
            Self::Memory { dwords } => 1 + dwords,
            Self::Texture => 16,
        }
    }

    #[inline]
    pub fn steps_at(sixteenths: u8, lanes: u64) -> u64 {
        if sixteenths == 0 {
            1
        } else {
            1 + u64::from(lanes.count_ones() * u32::from(sixteenths) / 16)
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The most steps of one wave, or of waves that wait for one another.
    wave_limit: u64,
    /// The most steps of the whole run.
    run_limit: u64,
    spent: u64,
    /// `spent` when the current stretch began. A stretch is what the wave's limit applies to.
    stretch_start: u64,
    /// The most steps of any stretch before it.
    longest_stretch: u64,
    /// The run stops when `spent` passes this, which stands for whichever limit is nearest.
    stop_at: u64,
    is_out_of_memory: bool,
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(DEFAULT_WAVE_LIMIT, DEFAULT_RUN_LIMIT)
    }
}

impl Budget {
    /// For a run that shows its progress and can be stopped, so that only an endless loop ends it.
    pub const OPEN_ENDED: Self = Self::new(1 << 26, u64::MAX);
    /// For a run that is one of many, as in a bisection.
    pub const BRIEF: Self = Self::new(DEFAULT_WAVE_LIMIT, 1 << 27);

    pub const fn new(wave_limit: u64, run_limit: u64) -> Self {
        Self {
            wave_limit,
            run_limit,
            spent: 0,
            stretch_start: 0,
            longest_stretch: 0,
            stop_at: if wave_limit < run_limit { wave_limit } else { run_limit },
            is_out_of_memory: false,
        }
    }

    /// Call as each wave starts, or each workgroup where its waves take turns. Call it too when a
    /// wave has ended and its workgroup goes on: that is progress, so the others get the wave's
    /// limit afresh.
    pub fn start_wave(&mut self) {
        self.longest_stretch = self.longest_stretch.max(self.spent - self.stretch_start);
        self.stretch_start = self.spent;
        self.stop_at = self.spent.saturating_add(self.wave_limit).min(self.run_limit);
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

    /// A budget for a share of the remaining work, which is done elsewhere.
    pub(crate) fn for_share(&self) -> Self {
        Self::new(self.wave_limit, self.run_limit.saturating_sub(self.spent))
    }

    /// Counts the steps of such a share. False, with nothing counted, if they pass the run's limit.
    pub(crate) fn count_share(&mut self, steps: u64, longest_wave: u64) -> bool {
        let fits = steps <= self.run_limit.saturating_sub(self.spent);
        if fits {
            self.longest_stretch = self.longest_wave().max(longest_wave);
            self.spent += steps;
            self.stretch_start = self.spent;
            self.start_wave();
        }
        fits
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
        self.spent > self.stop_at || self.is_out_of_memory
    }

    pub(crate) fn longest_wave(&self) -> u64 {
        self.longest_stretch.max(self.spent - self.stretch_start)
    }

    /// A fresh budget for another form of the code that has just run, which seldom stops any but an
    /// endless loop.
    pub fn with_headroom(&self) -> Self {
        let widen = |used: u64, limit: u64| {
            (WORST_GROWTH * used).clamp(limit, limit.saturating_mul(MOST_HEADROOM))
        };
        Self::new(widen(self.longest_wave(), self.wave_limit), widen(self.spent, self.run_limit))
    }

    /// Whether this run was stopped at a limit that mere lowering of the `first` form could reach.
    pub fn may_be_too_tight_for(&self, first: &Self) -> bool {
        let met_run_limit = self.spent > self.run_limit;
        let is_too_tight = if met_run_limit {
            WORST_GROWTH * first.spent > self.run_limit
        } else {
            WORST_GROWTH * first.longest_wave() > self.wave_limit
        };
        self.is_exhausted() && is_too_tight
    }

    #[cold]
    fn exhausted(&self) -> Diagnostic {
        let Self { wave_limit, run_limit, spent, .. } = *self;
        if spent > run_limit {
            Diagnostic::error(format!("the run was stopped at its limit of {run_limit} steps"))
        } else {
            Diagnostic::error(format!(
                "a wave was stopped at its limit of {wave_limit} steps; is a loop endless?"
            ))
        }
    }
}
