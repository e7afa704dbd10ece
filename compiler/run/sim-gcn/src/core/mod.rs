//! The shader core: runs one wave, an instruction at a time, until it ends or meets a barrier.
//!
//! An instruction takes effect at once. There is no pipeline, so code that reads a result too early
//! would work here; the wave's tracker of hazards refuses it instead.

mod buffer;
mod compare;
mod control;
mod cross_lane;
mod double;
mod float_mode;
mod gds;
mod image;
mod image_address;
mod interpolate;
mod kernels;
mod operands;
mod products;
mod ray_test;
mod scalar;
mod scalar_float;
mod transfer;
mod vector;
mod wide;

use core_pipeline::float::FloatControls;
use core_source::{Diagnostic, Severity};
use gcn_isa::hazard::Access;
use gcn_isa::{
    Action, Chip, Class, Fields, Flags, Format, Instruction, Opcode, Operand, Reg, Type,
};
use sim::mask::whole_quads;
use sim::{Context, Work};

pub use self::interpolate::{Attributes, PRIM_MASK};
pub use self::transfer::Addresses;
pub use self::vector::Staging;
use crate::memory::{Memory, Region};
use crate::program::{Op, Program};
use crate::registers::Scalar;
use crate::wave::Wave;

/// The error says what the instruction did wrong.
type Outcome<T = ()> = Result<T, String>;

/// The part of the core that runs an instruction.
pub enum Unit {
    /// The instruction must not run, for this reason.
    Illegal(String),
    /// It changes only timing or the float mode, or is for the tracker of hazards to see to.
    Idle,
    Scalar(scalar::Plan),
    ScalarFloat(scalar_float::Plan),
    Control,
    Vector(vector::Plan),
    /// The two halves of VOPD.
    Dual(Box<[vector::Plan; 2]>),
    Wide,
    Double(double::Plan),
    CrossLane,
    Dot(products::Dot),
    Matrix,
    Interpolation,
    Memory,
}

impl Unit {
    pub fn of(instruction: &Instruction, controls: FloatControls, chip: &Chip) -> Outcome<Unit> {
        let opcode = instruction.opcode;
        if has_half_data(opcode) {
            return Err(not_emulated());
        }
        if let Some(dot) = products::Dot::of(instruction) {
            return Ok(Unit::Dot(dot));
        }
        let info = opcode.info();
        Ok(match info.format {
            Format::Vintrp | Format::Vinterp | Format::Ldsdir => Unit::Interpolation,
            _ if info.class == Class::Salu => Unit::Scalar(scalar::Plan::new(instruction)),
            _ if info.class == Class::ScalarFloat || opcode.is_pseudo_scalar() => {
                let plan = scalar_float::Plan::new(instruction, controls, chip)
                    .ok_or_else(not_emulated)?;
                Unit::ScalarFloat(plan)
            }
            _ if control::is_idle(opcode) => Unit::Idle,
            format if format.is_salu() => Unit::Control,
            format if !format.is_valu() => Unit::Memory,
            _ if info.class == Class::Matrix => Unit::Matrix,
            _ if cross_lane::runs(opcode) => Unit::CrossLane,
            _ if info.srcs.iter().chain(info.defs).any(|&ty| ty == Type::F64) => {
                Unit::Double(double::Plan::new(instruction, controls).ok_or_else(not_emulated)?)
            }
            _ if info.srcs.iter().chain(info.defs).any(|ty| ty.bits() == 64) => Unit::Wide,
            _ => {
                let plan =
                    vector::Plan::new(instruction, controls, chip).ok_or_else(not_emulated)?;
                Unit::Vector(plan)
            }
        })
    }
}

/// Formatted buffer accesses with 16-bit components, which have no action.
fn has_half_data(opcode: Opcode) -> bool {
    let info = opcode.info();
    let is_buffer_access =
        matches!(info.format, Format::Mubuf | Format::Mtbuf) && !info.srcs.is_empty();
    is_buffer_access && info.action == Action::Other
}

/// The value of an operand that is no register; zero for `Off`.
fn constant(operand: Operand, ty: Type) -> u64 {
    let value = operand.value(ty).unwrap_or(0);
    if ty.bits() == 64 { value } else { (value as u32).into() }
}

const NOT_EMULATED: &str = "the emulator does not implement it";

fn not_emulated() -> String {
    NOT_EMULATED.to_owned()
}

#[cold]
fn poisoned(what: &str) -> String {
    format!("{what} is poison: it comes from a register that nothing wrote")
}

/// Where a wave goes after an instruction.
enum Flow {
    Next,
    Jumped,
    /// It has ended, or waits at a barrier.
    Yield,
}

/// One wave, with all that its instructions can reach.
pub struct Core<'a, 'p> {
    pub wave: &'a mut Wave<'p>,
    pub programs: &'p [Program],
    pub memory: &'a mut Memory,
    pub context: &'a mut Context,
    pub attributes: &'a Attributes,
    pub chip: &'static Chip,
    pub staging: &'a mut Staging,
    pub addresses: &'a mut Addresses,
    /// The active lanes of the current instruction.
    pub exec: u64,
}

impl<'p> Core<'_, 'p> {
    pub fn run(&mut self) -> sim::Result<()> {
        let follows_rules = !self.wave.hazards_are_ruled_out;
        let is_followed =
            follows_rules || self.wave.trace.is_some() || self.context.meter.is_some();
        self.enter_program();
        // The loop is compiled twice, so that a plain run does not keep asking whether it is one.
        if is_followed { self.run_loop::<true>() } else { self.run_loop::<false>() }
    }

    fn enter_program(&mut self) {
        if let Some(meter) = &mut self.context.meter {
            meter.enter(&self.wave.program.executable);
        }
    }

    fn run_loop<const IS_FOLLOWED: bool>(&mut self) -> sim::Result<()> {
        loop {
            let program = self.wave.program;
            let Some(op) = program.ops.get(self.wave.next) else {
                let name = program.name();
                return Err(sim::objection(format!("{name} runs past the end of its code")));
            };
            let exec = self.wave.registers.mask(Reg::EXEC);
            self.exec = exec.value;
            self.context.budget.spend(Work::steps_at(op.sixteenths, exec.value))?;
            self.wave.next += 1;
            match self.step::<IS_FOLLOWED>(op, exec) {
                Ok(Flow::Next) if !op.has_successor => {
                    let last = program.describe(op);
                    return Err(sim::objection(format!("no instruction follows {last}")));
                }
                Ok(Flow::Next | Flow::Jumped) => {}
                Ok(Flow::Yield) => return Ok(()),
                Err(fault) => {
                    // A gap in the emulator is nothing to hold against the code.
                    let severity =
                        if fault == NOT_EMULATED { Severity::Error } else { Severity::Invalid };
                    let message = format!("{}: {fault}", program.describe(op));
                    return Err(Diagnostic::new(severity, message));
                }
            }
        }
    }

    #[inline(always)]
    fn step<const IS_FOLLOWED: bool>(&mut self, op: &'p Op, exec: Scalar) -> Outcome<Flow> {
        if IS_FOLLOWED {
            let wave = &mut *self.wave;
            if let (Some(trace), Some(&part)) = (&mut wave.trace, wave.program.parts.first()) {
                trace.step(part, op.offset, exec.ones());
            }
            if let Some(meter) = &mut self.context.meter {
                meter.issue(op.offset, exec.ones());
            }
        }
        let is_legal = !matches!(op.unit, Unit::Illegal(_));
        if exec.poison != 0 && op.per_lane && is_legal {
            return Err(poisoned("exec"));
        }
        let follows_rules = IS_FOLLOWED && !self.wave.hazards_are_ruled_out && is_legal;
        if follows_rules {
            self.check_hazards(&op.access, self.lanes_touched(op))?;
        }
        let mut flow = Flow::Next;
        match &op.unit {
            Unit::Illegal(reason) => return Err(reason.clone()),
            Unit::Idle => {}
            Unit::Scalar(plan) => self.scalar(op, plan)?,
            Unit::ScalarFloat(plan) => self.scalar_float(op, plan),
            Unit::Control => flow = self.control(op)?,
            Unit::Vector(plan) => self.vector(op, plan),
            Unit::Dual(plans) => self.dual(plans),
            Unit::Double(plan) => self.double(op, plan),
            Unit::Wide => self.wide(op)?,
            Unit::CrossLane => self.cross_lane(op)?,
            Unit::Dot(dot) => self.dot_product(op, dot),
            Unit::Matrix => self.matrix_product(op)?,
            Unit::Interpolation => self.interpolate(op)?,
            Unit::Memory => self.access_memory(op)?,
        }
        if follows_rules {
            let lanes = self.lanes_touched(op);
            self.wave.hazards.step(&op.access, op.offset, &lanes);
        }
        if IS_FOLLOWED && self.wave.trace.is_some() {
            self.wave.record(&op.access.writes, op.has(Flags::WRITES_SCC));
        }
        Ok(flow)
    }

    /// The lanes whose registers the running instruction touches.
    fn lanes_touched(&self, op: &Op) -> u64 {
        match op.info.format {
            _ if !op.per_lane => u64::MAX,
            Format::Ldsdir => whole_quads(self.exec),
            _ => self.exec,
        }
    }

    #[inline]
    fn check_hazards(&self, access: &Access, lanes: u64) -> Outcome {
        match self.wave.hazards.conflicts(access, &lanes).next() {
            Some(conflict) => Err(format!("{conflict} [{}]", conflict.rule.name)),
            None => Ok(()),
        }
    }

    #[inline(never)]
    fn access_memory(&mut self, op: &Op) -> Outcome {
        match op.instruction.fields {
            Fields::Smem(smem) => self.scalar_load(op, smem)?,
            Fields::Ds(ds) => self.lds(op, ds)?,
            // A cache control: there are no caches here.
            Fields::Buffer(_) | Fields::Flat(_) if op.info.srcs.is_empty() => {}
            Fields::Buffer(buffer) => self.buffer(op, buffer)?,
            Fields::Flat(flat) => self.flat(op, flat)?,
            Fields::Image(image) if op.opcode() == Opcode::image_bvh64_intersect_ray => {
                self.ray_test(op, image)?
            }
            Fields::Image(image) => self.image(op, image)?,
            Fields::Export(export) => self.export(op, export)?,
            _ => return Err(not_emulated()),
        }
        Ok(())
    }

    /// An SGPR operand or a constant; zero for `Off`.
    #[inline]
    fn read_scalar(&self, operand: Operand, ty: Type) -> Scalar {
        match operand {
            Operand::Reg(reg, dwords) => self.wave.registers.scalar(reg, dwords),
            _ => constant(operand, ty).into(),
        }
    }

    /// The same for an operand that must not be poison; `what` names it in the error.
    #[inline]
    fn defined_scalar(&self, operand: Operand, what: &str) -> Outcome<u64> {
        let scalar = self.read_scalar(operand, Type::B32);
        if scalar.poison == 0 { Ok(scalar.value) } else { Err(poisoned(what)) }
    }

    fn m0(&self) -> Outcome<u32> {
        Ok(self.defined_scalar(Operand::Reg(Reg::M0, 1), "m0")? as u32)
    }

    /// The program counter while `op` runs: the address of the instruction after it.
    fn address_after(&self, op: &Op) -> u64 {
        self.memory.address_of(Region::Driver) + u64::from(self.wave.program.address + op.end)
    }

    #[inline]
    fn write_scalar(&mut self, operand: Operand, value: Scalar) {
        if let Operand::Reg(reg, dwords) = operand {
            self.wave.registers.set_scalar(reg, dwords, value);
        }
    }

    /// Notes something that the source may leave undefined.
    fn warn(&mut self, message: &str) {
        self.context.warn(Diagnostic::warning(format!("{}: {message}", self.wave.program.name())));
    }
}
