//! Runs bytecode on one wave: its registers, its masks and its control flow.
//!
//! All lanes go through the steps together, as on a GPU. The *exec mask* says which are active. At
//! an `if`, the lanes that do not take it are set aside in a frame until the `else` or the end, and
//! the same goes for those that leave a loop or a function early. Steps are skipped only when no
//! lane is left.

mod arithmetic;
mod audit;
mod cross_lane;
mod matrix;
mod memory;
mod perturb;
mod precision;
mod rays;
mod register;
mod sync_point;
mod texture;
mod tracer;

use std::cell::RefCell;

use core_listing::Trace;
use core_source::Diagnostic;
use sim::mask::{first_lanes, whole_quads};
use sim::{Context, Primitive, Quad, Result, Work};

pub use arithmetic::weights_for;
pub use audit::{Auditor, Incident, Memory, Synchronisation, Witness};
pub use precision::rounding_error;
pub use register::{MAX_LANES, Register};
pub use tracer::{Probe, Producer};

use crate::Perturb;
use crate::bytecode::*;
use crate::evidence::{Address, Evidence, Invocation, Store};
use crate::interface::Word;
use perturb::Perturbation;
use tracer::Tracer;

/// The lanes that an open construct has set aside.
#[derive(Clone, Copy, Default)]
struct Frame {
    /// They wait for the `else`, or for the next iteration.
    pending: u64,
    /// They wait for the construct's end.
    finished: u64,
}

/// What a wave can reach besides its own state.
pub struct Environment<'a> {
    pub context: &'a mut Context,
    pub trace: &'a Trace,
    pub perturb: Option<Perturb>,
    pub inputs: &'a [Word],
    /// The words in one record of `inputs`.
    pub record_words: usize,
    pub shared: &'a mut [Word],
    pub payload: &'a mut [Word],
    pub meshlet: &'a mut [Word],
    /// In the fragment stage, the wave's quads and the primitives that they refer to.
    pub quads: &'a [Quad],
    pub primitives: &'a [Primitive<'a>],
    pub evidence: Option<&'a RefCell<Evidence>>,
    pub auditor: Option<&'a RefCell<dyn Auditor>>,
    /// In the compute stage, that of the wave's first lane.
    pub first_invocation: Invocation,
}

pub struct Wave {
    pub registers: Vec<Register>,
    /// One register for each word of private memory.
    pub private: Vec<Register>,
    /// Which of those some lane has written.
    pub written: Vec<bool>,
    /// Where each lane's records start in [`Environment::inputs`].
    pub input_starts: [u32; MAX_LANES],
    /// The active lanes.
    pub exec: u64,
    /// The lanes that are neither helpers nor discarded.
    pub live: u64,
    /// The lanes that an undefined value has steered, so that none of their outputs can be relied
    /// on.
    pub tainted: u64,
    /// What those lanes write counts as undefined.
    pub distrusts_tainted: bool,
    /// The lanes that `terminate` stopped.
    terminated: u64,
    /// Those of them that still lend their values to derivatives. Hardware mostly does, but no API
    /// promises it, so in a perturbed run none do.
    lending: u64,
    /// The lanes in use, rounded up to whole quads.
    width: usize,
    /// One for each level of nesting.
    frames: Vec<Frame>,
    /// The position of the next step.
    next: usize,
    /// Set while the debugger looks on.
    tracer: Option<Box<Tracer>>,
}

impl Wave {
    pub fn new(code: &Bytecode) -> Self {
        let mut registers = vec![Register::UNDEFINED; code.register_count as usize];
        registers[ZERO as usize] = Register::splat(Some(0));
        registers[LANE as usize] =
            Register { values: std::array::from_fn(|lane| lane as u32), poison: 0 };
        for &(register, bits) in &code.constants {
            registers[register as usize] = Register::splat(Some(bits));
        }
        Self {
            registers,
            private: vec![Register::UNDEFINED; code.private_words as usize],
            written: vec![false; code.private_words as usize],
            input_starts: [0; MAX_LANES],
            exec: 0,
            live: 0,
            tainted: 0,
            distrusts_tainted: false,
            terminated: 0,
            lending: 0,
            width: 0,
            frames: vec![Frame::default(); code.frame_count],
            next: 0,
            tracer: None,
        }
    }

    /// Starts the first `count` lanes afresh. `value` gives a lane's system values.
    pub fn launch(
        &mut self,
        code: &Bytecode,
        count: usize,
        value: impl Fn(&SystemValue, usize) -> Option<[u32; 4]>,
    ) {
        self.exec = first_lanes(count);
        self.live = self.exec;
        self.tainted = 0;
        self.terminated = 0;
        self.lending = 0;
        self.width = count.next_multiple_of(4);
        self.next = 0;
        for (word, written) in self.private.iter_mut().zip(&mut self.written) {
            if *written {
                *word = Register::UNDEFINED;
                *written = false;
            }
        }
        for system in &code.system_values {
            let mut components = [Register::zeros(0); 4];
            let mut undefined = 0;
            for lane in 0..count {
                let Some(words) = value(system, lane) else {
                    undefined |= 1 << lane;
                    continue;
                };
                for (component, word) in components.iter_mut().zip(words) {
                    component.values[lane] = word;
                }
            }
            for (&register, component) in system.registers.iter().zip(&components) {
                self[register] = Register { values: component.values, poison: undefined };
            }
        }
    }

    /// Runs until the stage has something to do.
    pub fn run(&mut self, code: &Bytecode, environment: &mut Environment) -> Result<Stop> {
        let mut machine = Machine { wave: self, code, env: environment, steps: 0 };
        loop {
            let at = machine.wave.next;
            machine.wave.next += 1;
            machine.steps += 1;
            if let Some(evidence) = machine.env.evidence
                && machine.wave.exec & machine.wave.live != 0
                && code.steps[at].stands_for_instruction()
            {
                evidence.borrow_mut().reach(code.ids[at]);
            }
            match code.steps[at] {
                Step::Stop(stop) => {
                    // A wave that is done stays so, however often it is run.
                    if stop == Stop::Done {
                        machine.wave.next = at;
                        machine.wave.end_tracing(code);
                    }
                    machine.audit(at);
                    machine.spend(at)?;
                    return Ok(stop);
                }
                Step::Control(control) => {
                    machine.control(control);
                    // Only a loop can go on for ever, so the budget is asked when one goes round.
                    if machine.wave.next <= at {
                        machine.spend(at)?;
                    }
                }
                ref step => {
                    machine.step(step);
                    if machine.env.auditor.is_some() {
                        machine.audit(at);
                    }
                }
            }
            machine.wave.trace(code, at);
        }
    }

    /// Runs a wave that is alone in its workgroup to its end; barriers hold nothing up.
    pub fn finish(&mut self, code: &Bytecode, environment: &mut Environment) -> Result<()> {
        while self.run(code, environment)? != Stop::Done {}
        Ok(())
    }

    pub fn trusts(&self, lane: usize) -> bool {
        !self.distrusts_tainted || self.tainted >> lane & 1 == 0
    }

    fn skip_if_idle(&mut self, to: usize) {
        if self.exec == 0 {
            self.next = to;
        }
    }

    /// One lane's value, from both halves.
    #[inline]
    fn wide(&self, scalar: Scalar, lane: usize) -> u64 {
        u64::from(self[scalar.low].values[lane]) | u64::from(self[scalar.high].values[lane]) << 32
    }

    fn wide_poison(&self, scalar: Scalar) -> u64 {
        self[scalar.low].poison | self[scalar.high].poison
    }

    fn set_wide(&mut self, scalar: Scalar, values: &[u64; MAX_LANES], poison: u64) {
        self[scalar.low] = Register { values: values.map(|value| value as u32), poison };
        if scalar.high != ZERO {
            self[scalar.high] =
                Register { values: values.map(|value| (value >> 32) as u32), poison };
        }
    }

    fn poison_of(&self, registers: &[Reg]) -> u64 {
        registers.iter().fold(0, |poison, &register| poison | self[register].poison)
    }
}

impl std::ops::Index<Reg> for Wave {
    type Output = Register;

    #[inline]
    fn index(&self, register: Reg) -> &Register {
        &self.registers[register as usize]
    }
}

impl std::ops::IndexMut<Reg> for Wave {
    #[inline]
    fn index_mut(&mut self, register: Reg) -> &mut Register {
        &mut self.registers[register as usize]
    }
}

/// A wave while it runs.
struct Machine<'a, 'e> {
    wave: &'a mut Wave,
    code: &'a Bytecode,
    env: &'a mut Environment<'e>,
    /// Not yet taken from the budget. Steps that go lane by lane count for more than one.
    steps: u64,
}

impl Machine<'_, '_> {
    /// Takes the steps so far from the budget. If it runs out, the step `at` gets the blame.
    fn spend(&mut self, at: usize) -> Result<()> {
        let steps = std::mem::take(&mut self.steps);
        let spent = self.env.context.budget.spend(steps);
        spent.map_err(|error| error.at(self.env.trace.span(self.code.ids[at])))
    }

    /// At the step being run.
    fn warn(&mut self, message: &str) {
        let span = self.env.trace.span(self.code.ids[self.wave.next - 1]);
        self.env.context.warn(Diagnostic::warning(message).at(span));
    }

    /// Warns if some active lane that is no helper is in `poison`.
    #[inline]
    fn check_defined(&mut self, poison: u64, message: &str) {
        let lanes = poison & self.wave.exec & self.wave.live;
        if lanes != 0 {
            self.warn(message);
            self.wave.tainted |= lanes;
            // A tainted pixel spoils only itself, unless the shader writes memory.
            self.env.context.saw_undefined |= self.env.quads.is_empty() || self.code.writes_memory;
        }
    }

    fn invocation_of(&self, lane: usize) -> Invocation {
        match (self.env.quads.get(lane / 4), self.env.first_invocation) {
            (Some(quad), _) => Invocation::Pixel(quad.pixel(lane % 4)),
            (None, Invocation::Compute { workgroup, local_index }) => {
                Invocation::Compute { workgroup, local_index: local_index + lane as u32 }
            }
            (None, other) => other,
        }
    }

    /// Adds a lane's store to the evidence, if that is being gathered.
    fn witness(&self, address: Address, lane: usize) {
        let Some(evidence) = self.env.evidence else { return };
        let invocation = self.invocation_of(lane);
        // Storing an undefined value has tainted the lane by now.
        let is_defined = self.wave.trusts(lane);
        let instr = self.code.ids[self.wave.next - 1];
        evidence.borrow_mut().stores.insert(address, Store { instr, invocation, is_defined });
    }

    /// What is done to the results of the step being run.
    fn perturbation(&self) -> Option<Perturbation> {
        let position = self.wave.next - 1;
        self.env
            .perturb
            .map(|perturb| perturb.at(position, self.code.is_left_to_hardware[position]))
    }

    /// The active lanes in which a condition holds.
    fn decide(&mut self, condition: Reg, message: &str) -> u64 {
        self.check_defined(self.wave[condition].poison, message);
        self.wave[condition].nonzero() & self.wave.exec
    }

    fn control(&mut self, control: Control) {
        let exec = self.wave.exec;
        let wave = &mut *self.wave;
        match control {
            Control::If { frame, condition, to } => {
                let taken = self.decide(condition, "an undefined value decides this branch");
                self.wave.frames[frame] = Frame { pending: exec & !taken, finished: 0 };
                self.wave.exec = taken;
                self.wave.skip_if_idle(to);
            }
            Control::Else { frame, to } => {
                wave.frames[frame].finished = exec;
                wave.exec = wave.frames[frame].pending;
                wave.skip_if_idle(to);
            }
            Control::Enter { frame } => wave.frames[frame] = Frame::default(),
            Control::Leave { frame } => {
                wave.frames[frame].finished |= exec;
                wave.exec = 0;
            }
            Control::Continue { frame } => {
                wave.frames[frame].pending |= exec;
                wave.exec = 0;
            }
            Control::Repeat { frame, to } => {
                wave.exec |= std::mem::take(&mut wave.frames[frame].pending);
                if wave.exec != 0 {
                    wave.next = to;
                }
            }
            Control::Join { frame } => wave.exec |= wave.frames[frame].finished,
            Control::SkipIfIdle { to } => wave.skip_if_idle(to),
            Control::Discard { condition, terminate } => self.discard(condition, terminate),
        }
    }

    /// A demoted lane goes on as a helper, and a terminated one stops. Helpers stop too once their
    /// quad has no live pixel.
    fn discard(&mut self, condition: Reg, terminate: bool) {
        let discarded = self.decide(condition, "an undefined value decides this discard");
        let wave = &mut *self.wave;
        wave.live &= !discarded;
        if terminate {
            wave.terminated |= discarded;
        }
        wave.lending = if self.env.perturb.is_none() { wave.terminated } else { 0 };
        wave.exec &= whole_quads(wave.live) & !wave.terminated;
    }

    #[inline]
    fn step(&mut self, step: &Step) {
        // `run` has counted one.
        self.steps += work_of(step).steps(self.wave.exec) - 1;
        match *step {
            Step::Alu { op, dst, srcs } => self.alu(op, dst, srcs),
            Step::SizedAlu { op, bits, dst, srcs } => self.sized_alu(op, bits, dst, srcs),
            Step::ErrorBound(ref step) => self.wave.bound(step),
            Step::SyncPoint(ref step) => self.wave.synchronise(step),
            Step::Copy { dst, src } => {
                // This fails only for a copy of a register to itself.
                let both = self.wave.registers.get_disjoint_mut([dst as usize, src as usize]);
                if let Ok([dst, src]) = both {
                    dst.copy_lanes(src, self.wave.exec);
                }
            }
            Step::Index { dst, src, length } => self.index(dst, src, length),
            Step::Load { dst, ref place, bytes } => self.load(dst, place, bytes),
            Step::Store { src, ref place, bytes } => self.store(src, place, bytes),
            Step::Atomic(ref place, ref atomic) => self.atomic(place, atomic),
            Step::Forget(ref words) => self.wave.forget(words.start as usize..words.end as usize),
            Step::Clear(ref words) => {
                for word in &mut self.wave.private[words.start as usize..words.end as usize] {
                    word.poison = u64::MAX;
                }
            }
            Step::BufferSize { dst, buffer } => self.buffer_size(dst, buffer),
            Step::Barycentrics { dst, offset, interpolation } => {
                self.barycentrics(dst, offset, interpolation)
            }
            Step::Interpolate { dst, ref place, barycentrics } => {
                self.interpolate(dst, place, barycentrics)
            }
            Step::Clock { dst } => {
                let time = self.env.context.clock();
                for (&dst, dword) in dst.iter().zip([time, time >> 32]) {
                    self.wave[dst] = Register::zeros(0);
                    self.wave[dst].values.fill(dword as u32);
                }
            }
            Step::IsHelper { dst } => {
                let helpers = !self.wave.live;
                let values = std::array::from_fn(|lane| (helpers >> lane & 1) as u32);
                self.wave[dst] = Register { values, poison: 0 };
            }
            Step::Texture(ref step) => self.texture(step),
            Step::Image(ref step) => self.image(step),
            Step::BufferAddress { dst, buffer } => self.buffer_address(dst, buffer),
            Step::RayTest(ref step) => self.ray_test(step),
            Step::Ballot { dst, condition } => self.wave.ballot(dst, condition),
            Step::Shuffle { dst, src, lane } => self.wave.shuffle(dst, src, lane),
            Step::Matrix(ref step) => self.wave.multiply_matrices(step),
            Step::Scan { op, bits, reach, dst, src } => self.scan(op, bits, reach, dst, src),
            Step::Control(_) | Step::Stop(_) | Step::Site(_) | Step::Fence(_) => {}
        }
    }
}

/// Loads and stores count for themselves, since only those that differ between lanes are slow.
#[inline]
fn work_of(step: &Step) -> Work {
    use nir::AluOp::*;
    match step {
        Step::Alu { op: Fsin | Fcos | FsinAmd | FcosAmd | Fexp2 | Flog2 | Fpow, .. }
        | Step::SizedAlu { .. } => Work::Slow,
        Step::Texture(_) | Step::Image(_) | Step::RayTest(_) | Step::Matrix(_) => Work::Texture,
        _ => Work::Plain,
    }
}
