//! SPIR-V that a shader spells out by number, to reach what its language has no word for.

use std::rc::Rc;

use core_pipeline::Stage;
use rspirv::spirv::{Capability, Decoration, ExecutionMode, Op};
use rustc_hash::FxHashMap;

use crate::ids::{ExprId, FunctionId};

/// What a module must declare if it has the instruction, the decoration or the mode.
#[derive(Clone, Debug, Default)]
pub struct Requirements {
    pub extensions: Vec<Rc<str>>,
    pub capabilities: Vec<Capability>,
}

#[derive(Clone, Debug)]
pub enum Opcode {
    Core(Op),
    /// The name of an extended instruction set, and the instruction's number in it.
    Extended(Rc<str>, u32),
}

/// What a call becomes, of a function that has no body. An argument is a literal operand if its
/// mode is [`Constant`](crate::Mode::Constant), and a pointer if it is
/// [`InPlace`](crate::Mode::InPlace).
#[derive(Clone, Debug)]
pub struct Instruction {
    pub requirements: Requirements,
    pub opcode: Opcode,
}

/// The extra operands of a decoration or a mode. Each kind has its own instruction in SPIR-V.
#[derive(Clone, Debug)]
pub enum Operands {
    /// Constants, whose bits are written in the instruction.
    Literals(Vec<ExprId>),
    /// Constants or global variables, which the instruction names.
    Ids(Vec<ExprId>),
    Strings(Vec<Rc<str>>),
}

/// A decoration or an execution mode.
#[derive(Clone, Debug)]
pub struct Annotation<Kind> {
    pub requirements: Requirements,
    pub kind: Kind,
    pub operands: Operands,
}

pub type InlineDecoration = Annotation<Decoration>;

/// All of it in a program, but for the decorations, which are among their targets' qualifiers.
#[derive(Default)]
pub struct InlineSpirv {
    pub instructions: FxHashMap<FunctionId, Instruction>,
    pub modes: Vec<(Stage, Annotation<ExecutionMode>)>,
}
