//! A layer over ACO's builder that knows nothing of shaders: arithmetic, booleans and memory
//! accesses that pick the scalar or the vector unit from where their operands are.
//!
//! Every value is an [`Operand`] of one dword, or a boolean. Vectors exist only on their way into
//! or out of memory.

pub mod arg_field;
mod arithmetic;
mod boolean;
mod compaction;
mod lanes;
mod lds;
mod memory;
mod opcodes;

use std::ops::{Deref, DerefMut};

use aco::{Builder, Instruction, Opcode, Operand, RegClass, Temp};
use core_pipeline::executable::gcn::{Arg, Config};
use gcn_isa::{Fields, Valu};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use arg_field::ArgField;
pub use compaction::{RANK_SCRATCH_BYTES, Rank};
pub use lanes::{Half, QuadLanes, dpp_fields};
pub use memory::{Address, BufferAccess, Size};
pub use opcodes::{atomic_opcode, memory_opcode, row};

pub type Dwords = SmallVec<[Operand; 4]>;

pub const UNDEFINED: Operand = Operand::undefined(RegClass::S1);

/// The program that is being built. Throughout the crate it goes by the name `e`.
pub struct Emitter {
    builder: Builder,
    arguments: Vec<(Arg, Dwords)>,
    /// The booleans that have a bit for each lane. In wave32 nothing else tells them from uniform
    /// ones.
    masks: FxHashSet<Temp>,
    /// Each vector that was taken apart, by its first dword, so that putting it together again
    /// costs nothing.
    vectors: FxHashMap<Operand, (Temp, Dwords)>,
}

impl Deref for Emitter {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl DerefMut for Emitter {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl Emitter {
    pub fn new(builder: Builder) -> Self {
        Self {
            builder,
            arguments: Vec::new(),
            masks: FxHashSet::default(),
            vectors: FxHashMap::default(),
        }
    }

    pub fn into_builder(self) -> Builder {
        self.builder
    }

    pub fn wave_size(&self) -> u32 {
        self.program.wave.lanes()
    }

    pub fn config(&mut self) -> &mut Config {
        &mut self.program.config
    }

    /// The instructions that follow come from no source line, but are there for this reason.
    pub fn because(&mut self, reason: &'static str) {
        let origin = self.program.trace.abi(reason);
        self.set_origin(origin);
    }

    pub fn declare(&mut self, arg: Arg, class: RegClass, register: aco::Reg) {
        let temp = self.argument(arg, class, register);
        let dwords = self.dwords(temp);
        self.arguments.push((arg, dwords));
    }

    /// From here on, `value` stands for the launch value.
    pub fn replace_arg(&mut self, arg: Arg, value: Operand) {
        for (declared, dwords) in &mut self.arguments {
            if *declared == arg {
                dwords[0] = value;
            }
        }
    }

    /// The dwords of a launch value, if the program takes it.
    pub fn find_arg(&self, arg: Arg) -> Option<Dwords> {
        let (_, dwords) = self.arguments.iter().find(|(declared, _)| *declared == arg)?;
        Some(dwords.clone())
    }

    /// The dwords of a launch value that the stage's layout has declared.
    pub fn wide_arg(&self, arg: Arg) -> Dwords {
        self.find_arg(arg).unwrap_or_else(|| unreachable!("the launch layout lacks {arg:?}"))
    }

    pub fn arg(&self, arg: Arg) -> Operand {
        self.wide_arg(arg)[0]
    }

    /// Extracts one of the numbers that are packed into a launch value.
    pub fn arg_field(&mut self, field: ArgField) -> Operand {
        self.field(self.arg(field.arg), field.first, field.width)
    }

    /// Takes a vector apart. Call it where the vector is made, so that the parts are visible
    /// wherever it is.
    pub fn dwords(&mut self, vector: Temp) -> Dwords {
        let parts = self.split(vector);
        if parts.len() > 1 {
            self.vectors.insert(parts[0], (vector, parts.clone()));
        }
        parts
    }

    /// The dwords side by side, in SGPRs if they are all scalar.
    pub fn join(&mut self, parts: &[Operand]) -> Operand {
        match (parts, self.vectors.get(&parts[0])) {
            ([only], _) => *only,
            (_, Some((vector, known))) if known[..] == *parts => (*vector).into(),
            _ => self.create_vector(parts).into(),
        }
    }

    pub fn join_in_vgprs(&mut self, parts: &[Operand]) -> Operand {
        if parts.iter().any(|part| part.is_vgpr()) {
            self.join(parts)
        } else {
            self.create_vector_in(true, parts).into()
        }
    }

    /// Emits a scalar instruction whose result is one SGPR.
    pub fn salu(&mut self, opcode: Opcode, operands: &[Operand]) -> Operand {
        self.op(opcode, RegClass::S1, operands).into()
    }

    /// Emits a vector instruction whose result is one VGPR.
    pub fn valu(&mut self, opcode: Opcode, operands: &[Operand]) -> Operand {
        self.op(opcode, RegClass::V1, operands).into()
    }

    pub fn valu_with(&mut self, opcode: Opcode, operands: &[Operand], modifiers: Valu) -> Operand {
        self.op_with(opcode, RegClass::V1, operands, Fields::Valu(modifiers)).into()
    }

    /// Signals the fixed-function hardware, which reads the message's argument from `m0`.
    pub fn send_message(&mut self, message: u16, m0: Operand) {
        self.emit(Instruction::new(Opcode::s_sendmsg, &[m0]).with_fields(Fields::Imm(message)));
    }
}

/// Zero in place of an undefined value, which would otherwise be whatever a register holds.
pub fn or_zero(value: Operand) -> Operand {
    if value.is_undefined() { Operand::ZERO } else { value }
}

pub fn all_scalar(values: &[Operand]) -> bool {
    !values.iter().any(|value| value.is_vgpr())
}
