//! Runs any form of the pipeline on one sample of the picture, and keeps the runs that are needed
//! again and again.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use core_pipeline::PipelineState;
use run_data::{Inputs, RunRequest};
use runner::{Subject, Workload};
use sim::{Budget, Program, Result, Selection};
use sim_nir::{PerturbLevel, RunOptions};

use crate::allowance::Allowance;
use crate::history::History;
use crate::results::Run;

/// How much of a run is made.
#[derive(Clone, Debug)]
pub struct Effort {
    pub selection: Selection,
    pub budget: Budget,
    /// Whether the runs after the first may take more than that, if the first needed much of it.
    pub has_headroom: bool,
}

impl Default for Effort {
    fn default() -> Self {
        Self { selection: Selection::ALL, budget: Budget::BRIEF, has_headroom: true }
    }
}

/// The NIR that is interpreted. A test may draw in several states, each with a history of its own.
#[derive(Clone, Copy)]
pub enum Form<'a> {
    First,
    /// One state after so many of its snapshots, and any other state in its first form.
    Within(&'a History, usize),
    Last,
}

/// A form with its plain run, which the next form is compared with.
pub struct Baseline<'a> {
    form: Form<'a>,
    run_options: RunOptions<'a>,
    pub run: Rc<Run>,
}

pub struct Runs {
    pub subject: Subject,
    inputs: Inputs,
    effort: Effort,
    /// One for each state that a run has met.
    histories: RefCell<Vec<Rc<History>>>,
    first: OnceCell<Rc<Run>>,
    undefined: OnceCell<Allowance>,
    count: Cell<u32>,
}

impl Runs {
    pub fn new(request: &RunRequest, effort: Effort) -> Result<Self> {
        Ok(Self {
            subject: Subject::new(request)?,
            inputs: request.inputs.clone(),
            effort,
            histories: RefCell::default(),
            first: OnceCell::new(),
            undefined: OnceCell::new(),
            count: Cell::new(0),
        })
    }

    /// How many runs have been made.
    pub fn count(&self) -> u32 {
        self.count.get()
    }

    pub fn histories(&self) -> Vec<Rc<History>> {
        self.histories.borrow().clone()
    }

    /// Shades these quads from now on.
    pub fn select(&mut self, selection: Selection) {
        if selection != self.effort.selection {
            self.effort.selection = selection;
            self.first = OnceCell::new();
            self.undefined = OnceCell::new();
        }
    }

    /// The plain run of the first NIR, which stands for what the source means.
    pub fn first(&self) -> &Rc<Run> {
        self.first.get_or_init(|| Rc::new(self.interpret(Form::First, RunOptions::default())))
    }

    /// Which results the source leaves undefined. Later forms no longer show them all.
    pub fn undefined(&self) -> &Allowance {
        self.undefined.get_or_init(|| {
            let first = self.baseline(Form::First, RunOptions::default());
            self.allowance(&first, PerturbLevel::Undefined)
        })
    }

    pub fn baseline<'a>(&self, form: Form<'a>, run_options: RunOptions<'a>) -> Baseline<'a> {
        let run = match form {
            Form::First => Rc::clone(self.first()),
            _ => Rc::new(self.interpret(form, run_options)),
        };
        Baseline { form, run_options, run }
    }

    /// Measures how far these liberties can move the baseline's results.
    pub fn allowance(&self, baseline: &Baseline, level: PerturbLevel) -> Allowance {
        Allowance::measure(Rc::clone(&baseline.run), level, |perturb| {
            self.interpret(
                baseline.form,
                RunOptions { perturb: Some(perturb), ..baseline.run_options },
            )
        })
    }

    pub fn interpret(&self, form: Form, run_options: RunOptions) -> Run {
        self.run(&|history| match form {
            Form::Within(chosen, snapshots) if chosen.state == history.state => {
                history.interpreted(&self.subject, snapshots, run_options)
            }
            // What is to be followed belongs to the chosen state alone.
            Form::First | Form::Within(..) => {
                history.interpreted(&self.subject, 0, RunOptions { follows: &[], ..run_options })
            }
            Form::Last => history.interpreted(&self.subject, history.snapshots.len(), run_options),
        })
    }

    /// `program_of` picks the code and the engine from the history of each state that comes up.
    pub fn run(&self, program_of: &dyn Fn(&History) -> Result<Program>) -> Run {
        self.count.set(self.count.get() + 1);
        let compile = Box::new(|state: &PipelineState| program_of(&*self.history(state)?));
        let mut workload = match Workload::new(&self.subject, &self.inputs, compile) {
            Ok(workload) => workload,
            Err(error) => return Run::failed(error),
        };
        // A Shadertoy draws to the screen. Any other shader may have a float target or a depth
        // buffer.
        if let Workload::Scene(scene) = &mut workload
            && !self.subject.front.is_shadertoy()
        {
            scene.keep_all_outputs();
        }
        workload.select(self.effort.selection.clone());
        workload.context().budget = match self.first.get() {
            Some(first) if self.effort.has_headroom => first.budget.with_headroom(),
            _ => self.effort.budget,
        };
        Run::observe(workload)
    }

    fn history(&self, state: &PipelineState) -> Result<Rc<History>> {
        if let Some(known) = self.histories.borrow().iter().find(|it| it.state == *state) {
            return Ok(Rc::clone(known));
        }
        let history = Rc::new(History::record(&self.subject, state)?);
        self.histories.borrow_mut().push(Rc::clone(&history));
        Ok(history)
    }
}
