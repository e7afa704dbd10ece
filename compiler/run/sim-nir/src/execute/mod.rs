//! Runs a tape on one wave: its registers, its masks and its control flow.

mod arithmetic;
mod cross_lane;
mod doubt;
mod joint;
mod memory;
mod precision;
mod register;
mod texture;

use core_listing::Trace;
use core_source::Diagnostic;
use sim::mask::{first_lanes, whole_quads};
use sim::{Context, Primitive, Quad, Result, Work};

pub use precision::rounding_error;
pub use register::{MAX_LANES, Register};

use crate::Doubt;
use crate::interface::Word;
use crate::tape::*;
use doubt::StepDoubt;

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
    pub doubt: Option<Doubt>,
    pub inputs: &'a [Word],
    /// The words in one record of `inputs`.
    pub record: usize,
    pub shared: &'a mut [Word],
    /// In the fragment stage, the wave's quads and the primitives that they refer to.
    pub quads: &'a [Quad],
    pub primitives: &'a [Primitive<'a>],
}

pub struct Wave {
    pub registers: Vec<Register>,
    /// One register for each word of private memory.
    pub private: Vec<Register>,
    /// Which of those some lane has written.
    pub written: Vec<bool>,
    /// Where each lane's records start in [`Environment::inputs`].
    pub input_starts: [u32; MAX_LANES],
    pub exec: u64,
    /// The lanes that are neither helpers nor discarded.
    pub live: u64,
    /// The lanes that an undefined value has steered, so that none of their outputs can be relied on.
    pub astray: u64,
    /// The lanes that `terminate` stopped.
    terminated: u64,
    /// Those of them that still lend their values to derivatives. Hardware mostly does, but no API promises it, so in
    /// a doubting run none do.
    lending: u64,
    /// The lanes in use, rounded up to whole quads.
    width: usize,
    frames: Vec<Frame>,
    next: usize,
}

impl Wave {
    pub fn new(tape: &Tape) -> Self {
        let mut registers = vec![Register::UNDEFINED; tape.register_count as usize];
        registers[ZERO as usize] = Register::splat(Some(0));
        registers[LANE as usize] =
            Register { values: std::array::from_fn(|lane| lane as u32), poison: 0 };
        for &(register, bits) in &tape.constants {
            registers[register as usize] = Register::splat(Some(bits));
        }
        Self {
            registers,
            private: vec![Register::UNDEFINED; tape.private_words as usize],
            written: vec![false; tape.private_words as usize],
            input_starts: [0; MAX_LANES],
            exec: 0,
            live: 0,
            astray: 0,
            terminated: 0,
            lending: 0,
            width: 0,
            frames: vec![Frame::default(); tape.frame_count],
            next: 0,
        }
    }

    /// Starts the first `count` lanes afresh. `value` gives a lane's system values.
    pub fn launch(
        &mut self,
        tape: &Tape,
        count: usize,
        value: impl Fn(&SystemValue, usize) -> Option<[u32; 4]>,
    ) {
        (self.exec, self.live) = (first_lanes(count), first_lanes(count));
        (self.astray, self.terminated, self.lending) = (0, 0, 0);
        (self.width, self.next) = (count.next_multiple_of(4), 0);
        for (word, written) in
            self.private.iter_mut().zip(&mut self.written).filter(|(_, written)| **written)
        {
            (*word, *written) = (Register::UNDEFINED, false);
        }
        for system in &tape.system_values {
            let mut components = [Register { values: [0; MAX_LANES], poison: 0 }; 4];
            for lane in 0..count {
                match value(system, lane) {
                    Some(words) => components
                        .iter_mut()
                        .zip(words)
                        .for_each(|(to, word)| to.values[lane] = word),
                    None => {
                        components.iter_mut().for_each(|component| component.poison |= 1 << lane)
                    }
                }
            }
            system
                .registers
                .into_iter()
                .zip(components)
                .for_each(|(register, value)| self[register] = value);
        }
    }

    /// Runs until the stage has something to do.
    pub fn run(&mut self, tape: &Tape, environment: &mut Environment) -> Result<Stop> {
        let mut machine = Machine { wave: self, tape, env: environment, steps: 0 };
        loop {
            let at = machine.wave.next;
            machine.wave.next += 1;
            machine.steps += 1;
            match tape.steps[at] {
                Step::Stop(stop) => {
                    machine.wave.next -= usize::from(stop == Stop::Done);
                    return machine.spend(at).map(|()| stop);
                }
                Step::Control(control) => {
                    machine.control(control);
                    if machine.wave.next <= at {
                        machine.spend(at)?;
                    }
                }
                ref step => machine.step(step),
            }
        }
    }

    /// Runs a wave that is alone in its workgroup to its end; barriers hold nothing up.
    pub fn finish(&mut self, tape: &Tape, environment: &mut Environment) -> Result<()> {
        while self.run(tape, environment)? != Stop::Done {}
        Ok(())
    }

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
    tape: &'a Tape,
    env: &'a mut Environment<'e>,
    /// Not yet taken from the budget. Steps that go lane by lane count for more than one.
    steps: u64,
}

impl Machine<'_, '_> {
    fn spend(&mut self, at: usize) -> Result<()> {
        let steps = std::mem::take(&mut self.steps);
        self.env
            .context
            .budget
            .spend(steps)
            .map_err(|error| error.at(self.env.trace.span(self.tape.ids[at])))
    }

    /// At the step being run.
    fn warn(&mut self, message: &str) {
        let span = self.env.trace.span(self.tape.ids[self.wave.next - 1]);
        self.env.context.warn(Diagnostic::warning(message).at(span));
    }

    /// Warns if some active lane that is no helper is in `poison`.
    #[inline]
    fn check_defined(&mut self, poison: u64, message: &str) {
        let lanes = poison & self.wave.exec & self.wave.live;
        if lanes != 0 {
            self.warn(message);
            self.wave.astray |= lanes;
            // A pixel that goes astray spoils only itself.
            self.env.context.saw_undefined |= self.env.quads.is_empty() || self.tape.writes_memory;
        }
    }

    /// How the step being run is doubted.
    fn doubt(&self) -> Option<StepDoubt> {
        let position = self.wave.next - 1;
        self.env.doubt.map(|doubt| doubt.at(position, self.tape.is_left_to_hardware[position]))
    }

    /// The active lanes in which a condition holds.
    fn decide(&mut self, condition: Reg, message: &str) -> u64 {
        self.check_defined(self.wave[condition].poison, message);
        self.wave[condition].truth() & self.wave.exec
    }

    fn control(&mut self, control: Control) {
        let exec = self.wave.exec;
        let (mask, idle_target) = match control {
            Control::If { frame, condition, to } => {
                let taken = self.decide(condition, "an undefined value decides this branch");
                self.wave.frames[frame] = Frame { pending: exec & !taken, finished: 0 };
                (taken, Some(to))
            }
            Control::Else { frame, to } => {
                self.wave.frames[frame].finished = exec;
                (self.wave.frames[frame].pending, Some(to))
            }
            Control::Enter { frame } => {
                self.wave.frames[frame] = Frame::default();
                (exec, None)
            }
            Control::Leave { frame } => {
                self.wave.frames[frame].finished |= exec;
                (0, None)
            }
            Control::Continue { frame } => {
                self.wave.frames[frame].pending |= exec;
                (0, None)
            }
            Control::Repeat { frame, to } => {
                let again = exec | std::mem::take(&mut self.wave.frames[frame].pending);
                self.wave.next = if again != 0 { to } else { self.wave.next };
                (again, None)
            }
            Control::Join { frame } => (exec | self.wave.frames[frame].finished, None),
            Control::SkipIfIdle { to } => (exec, Some(to)),
            Control::Discard { condition, terminate } => (self.discard(condition, terminate), None),
        };
        self.wave.exec = mask;
        if let (0, Some(to)) = (mask, idle_target) {
            self.wave.next = to;
        }
    }

    /// Gives the new exec mask. Helpers stop once their quad has no live pixel.
    fn discard(&mut self, condition: Reg, terminate: bool) -> u64 {
        let discarded = self.decide(condition, "an undefined value decides this discard");
        let wave = &mut *self.wave;
        wave.live &= !discarded;
        wave.terminated |= if terminate { discarded } else { 0 };
        wave.lending = if self.env.doubt.is_none() { wave.terminated } else { 0 };
        wave.exec & whole_quads(wave.live) & !wave.terminated
    }

    #[inline]
    fn step(&mut self, step: &Step) {
        self.steps += work_of(step).steps(self.wave.exec) - 1;
        match *step {
            Step::Alu { op, dst, srcs } => self.alu(op, dst, srcs),
            Step::SizedAlu { op, bits, dst, srcs } => self.sized_alu(op, bits, dst, srcs),
            Step::Bound(ref step) => self.wave.bound(step),
            Step::Joint(ref step) => self.wave.join(step),
            Step::Copy { dst, src } => {
                if let Ok([dst, src]) =
                    self.wave.registers.get_disjoint_mut([dst as usize, src as usize])
                {
                    dst.copy_lanes(src, self.wave.exec);
                }
            }
            Step::Index { dst, src, length } => self.index(dst, src, length),
            Step::Load { dst, ref place, bytes } => self.load(dst, place, bytes),
            Step::Store { src, ref place, bytes } => self.store(src, place, bytes),
            Step::Atomic(ref place, ref atomic) => self.atomic(place, atomic),
            Step::Forget(ref words) => self.wave.forget(words.start as usize..words.end as usize),
            Step::BufferSize { dst, buffer } => self.buffer_size(dst, buffer),
            Step::Barycentrics { dst, offset, interpolation } => {
                self.barycentrics(dst, offset, interpolation)
            }
            Step::Interpolate { dst, ref place, barycentrics } => {
                self.interpolate(dst, place, barycentrics)
            }
            Step::IsHelper { dst } => {
                let live = self.wave.live;
                self.wave[dst] = Register {
                    values: std::array::from_fn(|lane| (!live >> lane & 1) as u32),
                    poison: 0,
                };
            }
            Step::Texture(ref step) => self.texture(step),
            Step::Image(ref step) => self.image(step),
            Step::Ballot { dst, condition } => self.wave.ballot(dst, condition),
            Step::Shuffle { dst, src, lane } => self.wave.shuffle(dst, src, lane),
            Step::Scan { op, bits, reach, dst, src } => self.scan(op, bits, reach, dst, src),
            Step::Control(_) | Step::Stop(_) => {}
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
        Step::Texture(_) | Step::Image(_) => Work::Texture,
        _ => Work::Plain,
    }
}
