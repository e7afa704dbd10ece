//! Counts the work that waves do, so that an endless loop or a hopeless draw is a message.

use base::Diagnostic;

use crate::Result;

/// What an instruction does for each lane. Slow work counts for more steps, so that any loop meets its limit about as soon.
#[derive(Clone, Copy)]
pub enum Work {
    Plain,
    Transcendental,
    Memory { dwords: u8 },
    Texture,
}

impl Work {
    /// With these lanes active.
    #[inline]
    pub fn steps(self, lanes: u64) -> u64 {
        let sixteenths = match self {
            Self::Plain => return 1,
            Self::Transcendental => 1,
            Self::Memory { dwords } => 2 + 2 * u64::from(dwords),
            Self::Texture => 24,
        };
        1 + u64::from(lanes.count_ones()) * sixteenths / 16
    }
}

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
    refusing_forecast: Option<u64>,
}

/// Pieces of work that are much alike: the waves of one shader, or the instances of one draw.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Batch {
    pub spent_before: u64,
    pub done: u64,
    pub remaining: u64,
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(1 << 22, 1 << 30)
    }
}

impl Budget {
    pub fn new(wave_limit: u64, run_limit: u64) -> Self {
        let stop_at = wave_limit.min(run_limit);
        Self { wave_limit, run_limit, spent: 0, stop_at, batch: Batch::default(), refusing_forecast: None }
    }

    /// Announces at least so many waves or workgroups. The run stops early if their pace would take it past its limit.
    pub(crate) fn expect_waves(&mut self, count: u64) {
        self.batch = Batch { spent_before: self.spent, done: 0, remaining: count };
    }

    /// Call as each wave starts, or each workgroup where its waves take turns.
    pub fn start_wave(&mut self) {
        self.refusing_forecast = self.excessive_forecast(self.batch);
        if self.refusing_forecast.is_some() {
            self.stop_at = self.spent;
            return;
        }
        self.batch.done += 1;
        self.batch.remaining = self.batch.remaining.saturating_sub(1);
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

    /// Refuses the rest of a batch that will not fit.
    pub(crate) fn check_pace(&self, batch: Batch) -> Result<()> {
        self.excessive_forecast(batch).map_or(Ok(()), |forecast| Err(self.hopeless(forecast)))
    }

    /// What will have been spent when the batch ends, if that is too much.
    fn excessive_forecast(&self, Batch { spent_before, done, remaining }: Batch) -> Option<u64> {
        // The first waves may be the only heavy ones, so together they get as long as one wave may take.
        let sample = Some(self.spent - spent_before).filter(|&steps| steps >= self.wave_limit)?;
        let forecast = self.spent.saturating_add(sample.checked_div(done)?.saturating_mul(remaining));
        (forecast > self.run_limit).then_some(forecast)
    }

    fn hopeless(&self, forecast: u64) -> Diagnostic {
        let limit = self.run_limit;
        Diagnostic::error(format!("at this pace the run would take about {forecast} steps, and the limit is {limit}"))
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
            Diagnostic::error(format!("a wave was stopped at its limit of {wave_limit} steps; is a loop endless?"))
        }
    }
}
