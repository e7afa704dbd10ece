//! Counts the instructions that waves run, so that an endless loop or a hopeless draw is a message.

use base::Diagnostic;

use crate::Result;

/// Enough work to judge a draw's pace by, and little enough to wait for.
const SAMPLE_STEPS: u64 = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The most steps of one wave or workgroup.
    wave_limit: u64,
    /// The most steps of the whole run.
    run_limit: u64,
    spent: u64,
    stop_at: u64,
    batch: Batch,
    /// Set when the announced waves will not fit.
    is_hopeless: bool,
}

/// Waves of one shader that were announced together.
#[derive(Clone, Copy, Debug, Default)]
struct Batch {
    spent_before: u64,
    started: u64,
    remaining: u64,
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(1 << 22, 1 << 30)
    }
}

impl Budget {
    pub fn new(wave_limit: u64, run_limit: u64) -> Self {
        let stop_at = wave_limit.min(run_limit);
        Self { wave_limit, run_limit, spent: 0, stop_at, batch: Batch::default(), is_hopeless: false }
    }

    /// Announces at least so many waves or workgroups. The run stops early if their pace would take it past its limit.
    pub(crate) fn expect_waves(&mut self, count: u64) {
        self.batch = Batch { spent_before: self.spent, started: 0, remaining: count };
    }

    /// Call as each wave starts, or each workgroup where its waves take turns.
    pub fn start_wave(&mut self) {
        self.is_hopeless = self.forecast() > self.run_limit;
        if self.is_hopeless {
            self.stop_at = self.spent;
            return;
        }
        self.batch.started += 1;
        self.batch.remaining = self.batch.remaining.saturating_sub(1);
        self.stop_at = self.spent.saturating_add(self.wave_limit).min(self.run_limit);
    }

    /// Call for each instruction, or once for several.
    #[inline]
    pub fn spend(&mut self, steps: u64) -> Result<()> {
        self.spent += steps;
        if self.spent > self.stop_at { Err(self.exhausted()) } else { Ok(()) }
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// What will have been spent when the announced waves end, as far as those before them tell.
    fn forecast(&self) -> u64 {
        let Batch { spent_before, started, remaining } = self.batch;
        let sample = Some(self.spent - spent_before).filter(|&steps| steps >= SAMPLE_STEPS);
        let pace = sample.and_then(|steps| steps.checked_div(started)).unwrap_or(0);
        self.spent.saturating_add(pace.saturating_mul(remaining))
    }

    #[cold]
    fn exhausted(&self) -> Diagnostic {
        let Self { wave_limit, run_limit, spent, .. } = *self;
        if spent > run_limit {
            Diagnostic::error(format!("the run was stopped at its limit of {run_limit} steps"))
        } else if self.is_hopeless {
            let forecast = self.forecast();
            Diagnostic::error(format!("the run would take about {forecast} steps, and the limit is {run_limit}"))
                .with_help("use a smaller window or fewer workgroups")
        } else {
            Diagnostic::error(format!("a wave was stopped at its limit of {wave_limit} steps; is a loop endless?"))
        }
    }
}
