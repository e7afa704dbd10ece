//! Turns a shader into [`Bytecode`]: registers, values and ALU instructions here, the rest in the
//! submodules.
//!
//! Vectors are taken apart, so that a value is a list of registers. A `mov` or a `vec` only
//! rearranges such lists, and emits nothing.

mod control;
mod cross_lane;
mod declarations;
mod inspect;
mod intrinsic;
mod matrix;
mod mesh;
mod pointer;
mod rays;
mod rows;
mod sync_point;
mod texture;

use std::collections::BTreeMap;

use core_listing::InstrId;
use core_pipeline::Stage;
use core_source::Diagnostic;
use nir::{AluOp, Function, Instr, Interpolation, Intrinsic, Op, Shader, Src, Value, VarId};
use sim::{Result, objection};

use crate::alignment::Alignment;
use crate::bytecode::*;
use crate::interface::Interface;
use crate::options::RunOptions;
use inspect::Inspector;
use pointer::Pointer;
use sync_point::Estimates;

pub fn translate(
    shader: &Shader,
    interface: &Interface,
    run_options: RunOptions,
) -> Result<Bytecode> {
    // There are no steps for ray queries. Where they are still whole, they are lowered here.
    let shader = &*nir::without_ray_queries(shader)?;
    let earlier = run_options.follows.iter().find(|earlier| earlier.stage() == shader.stage());
    let earlier = earlier.map(|earlier| nir::without_ray_queries(earlier)).transpose()?;
    let alignment = earlier.as_ref().map(|earlier| Alignment::new(earlier, shader));
    let shader = alignment.as_ref().map_or(shader, |alignment| &alignment.shader);
    let mut translator = Translator::new(shader, interface, run_options, alignment.as_ref());
    translator.declare_counts();
    translator.initialise_globals()?;
    translator.declare_globals()?;
    translator.call(shader.main(), Vec::new())?;
    translator.emit(Step::Stop(Stop::Done));
    translator.code.probe = translator.inspector.map(|inspector| inspector.probe);
    Ok(translator.code)
}

/// What an SSA value stands for.
#[derive(Clone, Default)]
enum Meaning {
    #[default]
    Nothing,
    Scalars(Vec<Scalar>),
    Pointer(Box<Pointer>),
}

/// One expansion of a function, which is made anew for each call.
#[derive(Default)]
struct Activation {
    values: Vec<Meaning>,
    arguments: Vec<Meaning>,
    /// For each value; empty unless the run takes such liberties.
    is_left_to_hardware: Vec<bool>,
    /// For each value; empty unless the run is audited.
    components_read: Vec<u16>,
    frame: usize,
}

struct Translator<'a> {
    shader: &'a Shader,
    interface: &'a Interface,
    run_options: RunOptions<'a>,
    alignment: Option<&'a Alignment<'a>>,
    estimates: Estimates,
    inspector: Option<Inspector<'a>>,
    function: &'a Function,
    activation: Activation,
    code: Bytecode,
    /// The instruction that is being translated.
    id: InstrId,
    /// Whether [`crate::PerturbLevel::Hardware`] moves its result.
    is_left_to_hardware: bool,
    /// The components that it must fetch, if it is a load. An auditor is not to see the others:
    /// `v.xyz` loads all of `v`, and yet does not race with a store to `v.w`.
    wanted_components: u16,
    /// How many constructs and calls are open.
    depth: usize,
    /// The register of each constant, and the other way round.
    constants: BTreeMap<u32, Reg>,
    constant_values: BTreeMap<Reg, u32>,
    /// The registers of the open regions, which are free again once their region ends.
    scoped: Vec<Reg>,
    free: Vec<Reg>,
    /// The first byte of each variable that has been given private or shared memory.
    allocations: BTreeMap<VarId, u32>,
}

impl<'a> Translator<'a> {
    fn new(
        shader: &'a Shader,
        interface: &'a Interface,
        run_options: RunOptions<'a>,
        alignment: Option<&'a Alignment>,
    ) -> Self {
        let record = interface.words() as u32;
        // A control shader's lanes share their outputs: the patch's record, and one for each
        // vertex.
        let shared_words = match shader.stage() {
            Stage::TessControl => record * (1 + shader.info.tess.vertices_out),
            _ => pointer::laid_out_shared_bytes(shader).div_ceil(4),
        };
        let code = Bytecode {
            register_count: FIXED_REGISTERS,
            private_words: record + shader.info.scratch_size.div_ceil(4),
            shared_words,
            constant_data: shader.constant_data.clone(),
            fuses_interpolation: run_options.fuses_interpolation,
            float_controls: shader.info.float_controls,
            ..Bytecode::default()
        };
        let inspection = run_options.inspection.filter(|it| it.stage == shader.stage());
        Self {
            shader,
            interface,
            run_options,
            alignment,
            estimates: Estimates::default(),
            inspector: inspection.map(|inspection| Inspector::new(shader, inspection)),
            function: shader.main(),
            activation: Activation::default(),
            code,
            id: InstrId::default(),
            is_left_to_hardware: false,
            wanted_components: u16::MAX,
            depth: 0,
            constants: BTreeMap::from([(0, ZERO)]),
            constant_values: BTreeMap::from([(ZERO, 0)]),
            scoped: Vec::new(),
            free: Vec::new(),
            allocations: BTreeMap::new(),
        }
    }

    /// The error for NIR that no correct pass makes.
    fn invalid(&self, problem: &str) -> Diagnostic {
        objection(format!("the interpreter found {problem}")).at(self.shader.trace.span(self.id))
    }

    fn too_large(&self, what: &str) -> Diagnostic {
        self.shader.trace.error(self.id, format!("the shader has too {what} for the interpreter"))
    }

    /// Gives the step's position.
    fn emit(&mut self, step: Step) -> usize {
        if let Step::Store { place, .. } | Step::Atomic(place, _) = &step
            && !self.code.written_spaces.contains(&place.space)
        {
            self.code.written_spaces.push(place.space);
        }
        if let Step::Load { place, bytes: bytes @ ..4, .. }
        | Step::Store { place, bytes: bytes @ ..4, .. } = &step
            && !self.code.narrow_accesses.contains(&(place.space, *bytes))
        {
            self.code.narrow_accesses.push((place.space, *bytes));
        }
        self.code.writes_memory |= match &step {
            Step::Store { place, .. } | Step::Atomic(place, _) => {
                matches!(place.space, Space::Buffer(_) | Space::Global)
            }
            Step::Image(image) => {
                matches!(image.access, ImageAccess::Store(_) | ImageAccess::Atomic(_))
            }
            _ => false,
        };
        let interpolates = matches!(step, Step::Interpolate { .. });
        self.code.is_left_to_hardware.push(self.is_left_to_hardware || interpolates);
        if let Some(inspector) = &mut self.inspector {
            inspector.note_step(&step, self.code.steps.len());
        }
        self.code.steps.push(step);
        self.code.ids.push(self.id);
        self.code.steps.len() - 1
    }

    /// A register that is never given to anything else.
    fn lasting_register(&mut self) -> Reg {
        self.code.register_count += 1;
        self.code.register_count - 1
    }

    /// A register for as long as the current region lasts.
    fn register(&mut self) -> Reg {
        let register = self.free.pop().unwrap_or_else(|| self.lasting_register());
        self.scoped.push(register);
        if let Some(inspector) = &mut self.inspector {
            inspector.note_register(register);
        }
        register
    }

    /// Emits a step that writes one new register.
    fn compute(&mut self, step: impl FnOnce(Reg) -> Step) -> Reg {
        let dst = self.register();
        self.emit(step(dst));
        dst
    }

    fn new_scalar(&mut self, bits: u8) -> Scalar {
        Scalar { low: self.register(), high: if bits == 64 { self.register() } else { ZERO } }
    }

    fn constant(&mut self, bits: u32) -> Reg {
        if let Some(&register) = self.constants.get(&bits) {
            return register;
        }
        let register = self.lasting_register();
        self.constants.insert(bits, register);
        self.constant_values.insert(register, bits);
        self.code.constants.push((register, bits));
        register
    }

    fn wide_constant(&mut self, bits: u64) -> Scalar {
        Scalar { low: self.constant(bits as u32), high: self.constant((bits >> 32) as u32) }
    }

    fn system_value(&mut self, intrinsic: Intrinsic, interpolation: Interpolation) -> [Reg; 4] {
        let is_it =
            |it: &&SystemValue| it.intrinsic == intrinsic && it.interpolation == interpolation;
        if let Some(value) = self.code.system_values.iter().find(is_it) {
            return value.registers;
        }
        let registers = [(); 4].map(|()| self.lasting_register());
        self.code.system_values.push(SystemValue { intrinsic, interpolation, registers });
        registers
    }

    /// A 32-bit operation. The sources that are not given are zero.
    fn alu(&mut self, op: AluOp, srcs: &[Reg]) -> Reg {
        let srcs = std::array::from_fn(|at| srcs.get(at).copied().unwrap_or(ZERO));
        self.compute(|dst| Step::Alu { op, dst, srcs })
    }

    /// A 32-bit operation whose second source is a constant.
    fn alu_with(&mut self, op: AluOp, src: Reg, bits: u32) -> Reg {
        let constant = self.constant(bits);
        self.alu(op, &[src, constant])
    }

    /// An operation on sources of `bits`.
    fn sized_alu(&mut self, op: AluOp, bits: u8, srcs: &[Scalar]) -> Scalar {
        let srcs: [Scalar; 4] =
            std::array::from_fn(|at| srcs.get(at).copied().unwrap_or(ZERO.into()));
        let result_bits = match op.info().output.bits {
            0 => bits,
            fixed => fixed,
        };
        let is_controlled = op.meets_floats() && !self.code.float_controls.are_default();
        match (op, bits) {
            // A boolean is 0 or 1 in a 32-bit register.
            (AluOp::Inot, 1) => self.alu_with(AluOp::Ixor, srcs[0].low, 1).into(),
            // As an `and`, it is known to be true once one side is, even where the other is
            // undefined.
            (AluOp::Ior, 1) => {
                let negated = [srcs[0], srcs[1]].map(|src| self.alu_with(AluOp::Ixor, src.low, 1));
                let neither = self.alu(AluOp::Iand, &negated);
                self.alu_with(AluOp::Ixor, neither, 1).into()
            }
            (_, 1 | 32) if result_bits < 64 && !is_controlled => {
                self.alu(op, &srcs.map(|src| src.low)).into()
            }
            _ => {
                let dst = self.new_scalar(result_bits);
                self.emit(Step::SizedAlu { op, bits, dst, srcs });
                dst
            }
        }
    }

    /// A value that is missing, which only invalid NIR has, is undefined.
    fn scalars(&self, src: Src) -> Vec<Scalar> {
        let all: &[Scalar] = match self.activation.values.get(src.value.index()) {
            Some(Meaning::Scalars(all)) => all,
            _ => &[],
        };
        let scalar = |&at: &u8| all.get(usize::from(at)).copied().unwrap_or(UNDEFINED.into());
        src.channels().iter().map(scalar).collect()
    }

    /// The components of a source of up to 32 bits, padded with zeros.
    fn words(&self, src: Src) -> [Reg; 4] {
        let scalars = self.scalars(src);
        std::array::from_fn(|at| scalars.get(at).map_or(ZERO, |scalar| scalar.low))
    }

    fn word(&self, src: Src) -> Reg {
        self.words(src)[0]
    }

    fn meaning(&self, src: Src) -> Meaning {
        match self.activation.values.get(src.value.index()) {
            Some(pointer @ Meaning::Pointer(_)) => pointer.clone(),
            _ => Meaning::Scalars(self.scalars(src)),
        }
    }

    fn instruction(&mut self, value: Value) -> Result<()> {
        let instr = &self.function[value];
        self.id = instr.id;
        self.is_left_to_hardware =
            self.activation.is_left_to_hardware.get(value.index()) == Some(&true);
        self.wanted_components =
            self.activation.components_read.get(value.index()).copied().unwrap_or(u16::MAX);
        let components = usize::from(instr.shape.components);
        self.activation.values[value.index()] = match instr.op {
            Op::Const(bits) => {
                let scalars = bits.iter().take(components).map(|&bits| self.wide_constant(bits));
                Meaning::Scalars(scalars.collect())
            }
            Op::Undef | Op::Phi => Meaning::Nothing,
            Op::Alu(op) => match self.earlier_operand(value) {
                Some((alignment, earlier)) => {
                    Meaning::Scalars(self.sync_point(alignment, earlier, instr.srcs[0]))
                }
                None => Meaning::Scalars(self.arithmetic(op, instr)),
            },
            Op::Deref(deref) => Meaning::Pointer(Box::new(self.deref(deref, instr)?)),
            Op::Tex(tex) => Meaning::Scalars(self.texture(tex, instr)?),
            Op::Intrinsic(Intrinsic::LoadParam, indices) => {
                self.activation.arguments.get(indices.base as usize).cloned().unwrap_or_default()
            }
            Op::Intrinsic(intrinsic, indices) => {
                Meaning::Scalars(self.intrinsic(intrinsic, &indices, instr)?)
            }
            Op::Call(callee) => {
                let arguments = instr.srcs.iter().map(|&src| self.meaning(src)).collect();
                self.call(&self.shader.functions[callee.0 as usize], arguments)?;
                Meaning::Nothing
            }
        };
        Ok(())
    }

    /// If the value is a sync point, what its reader used to read. Only the entry point has any.
    fn earlier_operand(&self, value: Value) -> Option<(&'a Alignment<'a>, Src)> {
        let alignment =
            self.alignment.filter(|_| std::ptr::eq(self.function, self.shader.main()))?;
        Some((alignment, *alignment.sync_points.get(&value)?))
    }

    fn arithmetic(&mut self, op: AluOp, instr: &Instr) -> Vec<Scalar> {
        let srcs: Vec<_> = instr.srcs.iter().map(|&src| self.scalars(src)).collect();
        if op == AluOp::Mov || op.is_vec() {
            return srcs.concat();
        }
        let bits = self.function.bits(instr.srcs[op.sizing_input()]);
        let is_dot = op.dot_length().is_some();
        // The unfused multiply-add flushes denormals.
        let may_split = !instr.exact && !self.code.float_controls.single.preserves();
        let is_split = op == AluOp::Ffma && bits == 32 && self.run_options.splits_ffma && may_split;
        let mut results = Vec::new();
        for component in 0..srcs[0].len() {
            let operands: Vec<_> =
                srcs.iter().map(|src| src[component.min(src.len() - 1)]).collect();
            let result = if is_split {
                let product = self.sized_alu(AluOp::Fmul, bits, &operands[..2]);
                self.sized_alu(AluOp::Fadd, bits, &[product, operands[2]])
            } else if is_dot {
                self.sized_alu(AluOp::Fmul, bits, &operands)
            } else {
                self.sized_alu(op, bits, &operands)
            };
            results.push(result);
        }
        if !is_dot {
            return results;
        }
        // From the last product to the first, as lowered code and R600's DOT4 add them.
        results.reverse();
        vec![self.fold(AluOp::Fadd, bits, &results)]
    }

    fn fold(&mut self, op: AluOp, bits: u8, terms: &[Scalar]) -> Scalar {
        terms[1..].iter().fold(terms[0], |sum, &term| self.sized_alu(op, bits, &[sum, term]))
    }
}
