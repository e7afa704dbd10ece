//! What each line of a shader costs when it runs, and what goes wrong in it.
//!
//! A [`Profiler`] stands between the software pipeline and an emulator. The emulator counts what
//! each machine instruction does (`sim::Meter`), `model` prices that in cycles, and `origins` says
//! which line and which inlined call each instruction is charged to. `report` adds it all up.
//!
//! Races, accesses out of range and NaNs are faults of the source, which the optimiser may hide or
//! seem to commit. So `search` looks for them in the interpreter, on NIR that is not yet optimised.

mod heat;
mod model;
mod origins;
mod report;
mod search;

use std::cell::RefCell;
use std::rc::Rc;

use core_pipeline::{Api, Executable, Target};
use core_source::SourceFile;
use run_data::Profile;
use sim::{
    Context, Draw, Drawn, Engine, FragmentBatch, Geometry, Meter, Prices, Program, QuadOutput,
    Result, Workgroups,
};

pub use origins::Origins;
pub use search::{Auditor, Races, Thoroughness};

use heat::HeatMap;
use origins::{Lines, SourceMap};
use search::{Search, Twin};

/// A shared handle: all the programs of a run add to one profile.
#[derive(Clone)]
pub struct Profiler(Rc<RefCell<State>>);

struct State {
    target: Target,
    lines: Rc<Lines>,
    /// It is lent to the context during each call of an emulator.
    meter: Option<Box<Meter>>,
    maps: Vec<(Executable, SourceMap)>,
    heat: HeatMap,
    search: Search,
}

impl Profiler {
    /// `files` are those that the compilation's spans point into.
    pub fn new(target: Target, files: &[SourceFile], thoroughness: Thoroughness) -> Self {
        let prices = Prices { memory: model::memory_rules(target), instructions: model::by_word };
        Self(Rc::new(RefCell::new(State {
            target,
            lines: Rc::new(Lines::new(files)),
            meter: Some(Box::new(Meter::new(prices))),
            maps: Vec::new(),
            heat: HeatMap::default(),
            search: Search::new(thoroughness),
        })))
    }

    /// The `emulated` program, profiled. `origins` have watched it being compiled to `executables`.
    /// `interpret` makes the same pipeline of NIR that is not optimised, which tells an auditor
    /// what it does.
    pub fn attach(
        &self,
        emulated: Program,
        executables: &[Executable],
        origins: Origins,
        interpret: impl FnOnce(Auditor) -> Result<Program>,
    ) -> Program {
        let mut state = self.0.borrow_mut();
        let twin = Twin::new(origins.trace(), &state.lines, executables, interpret);
        let maps = origins.into_maps(&state.lines);
        state.maps.extend(executables.iter().cloned().zip(maps));

        let api = emulated.pipeline.api;
        let engine = Profiled { emulator: emulated.engine, api, twin, profiler: self.clone() };
        let mut program = Program { engine: Box::new(engine), ..emulated };
        // The rasteriser would fill a primitive of one colour without shading all of it.
        if let Some(fragment) = &mut program.fragment {
            fragment.pure = false;
        }
        program
    }

    /// Of all that has run so far.
    pub fn profile(&self) -> Profile {
        let state = self.0.borrow();
        let programs = state.meter.as_ref().map_or(&[][..], |meter| &meter.programs);
        let memory = model::memory_rules(state.target);
        Profile {
            heat: state.heat.current(),
            findings: state.search.findings(),
            searched: state.search.searched,
            ..report::costs(programs, &state.maps, &state.lines, memory)
        }
    }
}

/// An emulator that is being profiled.
struct Profiled {
    emulator: Box<dyn Engine>,
    api: Api,
    /// `None` if the interpreter cannot run the shaders.
    twin: Option<Twin>,
    profiler: Profiler,
}

impl Profiled {
    /// Makes one call of the emulator, with the meter on.
    fn metered<T>(
        &mut self,
        context: &mut Context,
        call: impl FnOnce(&mut dyn Engine, &mut Context) -> T,
    ) -> T {
        let mut state = self.profiler.0.borrow_mut();
        let spent = context.budget.spent();
        context.meter = state.meter.take();
        let result = call(self.emulator.as_mut(), context);
        let State { meter, heat, search, .. } = &mut *state;
        *meter = context.meter.take();

        search.note_work(context.budget.spent() - spent);
        if let Some(meter) = meter {
            search.searched.all += (meter.shaded_quads.len() + meter.workgroup_cycles.len()) as u64;
            search.suspects.extend(meter.suspects.drain(..).map(|suspect| suspect.place));
            heat.drain(meter);
        }
        result
    }

    fn search(&mut self, look: impl FnOnce(&mut Search, &mut Twin)) {
        let search = &mut self.profiler.0.borrow_mut().search;
        if let Some(twin) = &mut self.twin {
            look(search, twin);
        }
        search.suspects.clear();
    }
}

impl Engine for Profiled {
    fn cores(&self) -> usize {
        self.emulator.cores()
    }

    fn prepare(&mut self, context: &mut Context) -> Result<()> {
        self.search(|_, twin| twin.prepare(&context.resources));
        self.emulator.prepare(context)
    }

    fn run_geometry(&mut self, draw: &Draw, context: &mut Context) -> Result<Geometry> {
        let geometry = self.metered(context, |emulator, context| {
            let geometry = emulator.run_geometry(draw, context);
            if let Some(meter) = &mut context.meter {
                meter.finish_geometry();
            }
            geometry
        })?;
        self.search(|search, twin| search.geometry(twin, draw));
        Ok(geometry)
    }

    fn run_fragments(
        &mut self,
        batch: &FragmentBatch,
        outputs: &mut [QuadOutput],
        context: &mut Context,
    ) -> Result<()> {
        self.metered(context, |emulator, context| emulator.run_fragments(batch, outputs, context))
    }

    fn begin_pixels(&mut self, size: [u32; 2]) {
        self.profiler.0.borrow_mut().heat.aim_at_picture(size, self.api == Api::OpenGl);
    }

    fn review(&mut self, drawn: &Drawn) {
        self.search(|search, twin| search.pixels(twin, drawn));
    }

    fn dispatch(&mut self, workgroups: &Workgroups, context: &mut Context) -> Result<()> {
        if workgroups.numbers.start == 0 {
            self.profiler.0.borrow_mut().heat.aim_at_dispatch(workgroups.counts);
        }
        self.metered(context, |emulator, context| emulator.dispatch(workgroups, context))?;
        if workgroups.are_last() {
            self.search(|search, twin| search.dispatch(twin, workgroups.counts));
        }
        Ok(())
    }
}
