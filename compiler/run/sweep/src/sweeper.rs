//! Goes through a sweep's rows, a slice of a run at a time.

use std::collections::VecDeque;

use core_pipeline::Executable;
use run_data::{Dispatch, Inputs, SweepRequest, SweepRow};

use crate::axes::{self, Combination};
use crate::figures::pipeline_figures;
use crate::measurement::Measurement;
use crate::results::Results;

/// Gives a row's figures.
type Summarise = fn(&[Executable]) -> Vec<(String, u64)>;

pub struct Sweeper {
    summarise: Summarise,
    inputs: Inputs,
    dispatch: Option<Dispatch>,
    row_count: usize,
    waiting: VecDeque<Combination>,
    running: Option<(SweepRow, Measurement)>,
    /// Those of the first row that ran.
    reference: Option<Results>,
}

impl Sweeper {
    /// Fails only on the axes. What is wrong with a variant comes with its row.
    pub fn new(request: &SweepRequest) -> Result<Self, String> {
        let combinations = axes::variants(&request.base, &request.axes)?;
        Ok(Self {
            summarise: pipeline_figures,
            inputs: request.inputs.clone(),
            dispatch: request.dispatch,
            row_count: combinations.len(),
            waiting: combinations.into(),
            running: None,
            reference: None,
        })
    }

    /// For figures in other terms than the compiler's own.
    pub fn summarising_by(self, summarise: Summarise) -> Self {
        Self { summarise, ..self }
    }

    pub fn is_done(&self) -> bool {
        self.waiting.is_empty() && self.running.is_none()
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        let unfinished = self.running.as_ref().map_or(0.0, |(_, run)| 1.0 - run.progress());
        1.0 - (self.waiting.len() as f32 + unfinished) / self.row_count.max(1) as f32
    }

    /// Does one slice of the work, and gives the row that it has finished, if any.
    pub fn advance(&mut self) -> Option<SweepRow> {
        let Some((mut row, mut measurement)) = self.running.take() else {
            return self.start_row();
        };
        match measurement.advance() {
            Ok(None) => {
                self.running = Some((row, measurement));
                return None;
            }
            Ok(Some(cost)) => {
                let results = measurement.results();
                row.cost = Some(cost);
                row.error =
                    Some(results.deviation_from(self.reference.as_ref().unwrap_or(&results)));
                self.reference.get_or_insert(results);
            }
            Err(reason) => row.failure = Some(format!("not run: {reason}")),
        }
        Some(row)
    }

    /// Compiles the next row, and gives it if that fails.
    fn start_row(&mut self) -> Option<SweepRow> {
        let (settings, variant) = self.waiting.pop_front()?;
        let mut row = SweepRow { settings, ..SweepRow::default() };
        match variant.and_then(|variant| Measurement::new(&variant, &self.inputs, self.dispatch)) {
            Ok(measurement) => {
                row.figures = (self.summarise)(measurement.executables());
                self.running = Some((row, measurement));
                None
            }
            Err(reason) => {
                Some(SweepRow { failure: Some(format!("not compiled: {reason}")), ..row })
            }
        }
    }
}
